#include "run/workers.hpp"

#include <deque>

#include "base/host.hpp"
#include "furrow/memory.hpp"
#include "run/worker_thread.hpp"

namespace furrow {
namespace {

/// Making a CUDA context on a busy node takes far longer than a launch.
constexpr double least_set_up_patience = 120;
constexpr Seconds watch_tick{0.05};

}  // namespace

struct Workers::Member {
  DeviceSpec device;
  std::atomic<u64> launches = 0;
  std::optional<Worker> worker{};
  WorkerThread thread{};

  /// Freeing a GPU's memory sets the thread's current device, which must not happen to the caller's.
  ~Member() {
    thread.close([this] { worker.reset(); });
  }
};

struct Workers::State {
  std::shared_ptr<const Task> task;
  Parameters parameters{0};
  std::atomic<bool> has_failed = false;
  std::deque<Member> members{};
};

Workers::Workers(const Context& context, std::shared_ptr<const Task> task)
    : context_(context), state_(new State{std::move(task)}) {
  for (const DeviceSpec& device : context.devices()) state_->members.emplace_back().device = device;
}

Workers::~Workers() {
  if (!is_stuck_) return;
  State* const state = state_.release();
  try {
    std::thread([state] { delete state; }).detach();
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    // With no thread to wait for the launch, its memory stays.
  }
}

Parameters& Workers::parameters() { return state_->parameters; }

void Workers::watch(std::span<const std::future<void>> futures, double patience) {
  // Silence is counted in ticks, not by the clock, so that a suspended process does not blame its devices.
  std::vector<u64> launches(futures.size());
  std::vector<double> silence(futures.size());
  for (const std::future<void>& awaited : futures) {
    while (awaited.wait_for(watch_tick) != std::future_status::ready) {
      for (std::size_t index = 0; index < futures.size(); ++index) {
        const Member& member = state_->members[index];
        const u64 now = member.launches;
        const bool answers =
            now != launches[index] || futures[index].wait_for(Seconds(0)) == std::future_status::ready;
        launches[index] = now;
        silence[index] = answers ? 0 : silence[index] + watch_tick.count();
        if (silence[index] <= patience) continue;
        state_->has_failed = is_stuck_ = true;
        const std::string message =
            fmt::format("{}: no answer for {:g} s (--watchdog)", member.device.label(), patience);
        if (context_.cluster.ends_its_process()) context_.cluster.abandon(message);
        throw std::runtime_error(message);
      }
    }
  }
}

/// Runs step(member, index) for all at once, and returns their results. `step` owns all that it uses.
template <class Step>
auto Workers::on_every_worker(double patience, Step step, const std::function<void()>& meanwhile) {
  std::deque<Member>& members = state_->members;
  using Result = decltype(step(members[0], 0));
  const auto shared =
      std::make_shared<std::pair<Step, std::vector<std::optional<Result>>>>(std::move(step), members.size());
  const auto run = [shared, state = state_.get()](Member& member, std::size_t index) {
    try {
      shared->second[index].emplace(shared->first(member, index));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} of {}: {}", member.device.label(), host_name(), error.what()));
    } catch (const std::exception& error) {
      state->has_failed = true;
      throw std::runtime_error(fmt::format("{}: {}", member.device.label(), error.what()));
    }
  };

  std::vector<std::future<void>> futures;
  futures.reserve(members.size());
  try {
    for (std::size_t index = 0; index < members.size(); ++index) {
      Member& member = members[index];
      futures.push_back(
          member.thread.start(std::packaged_task<void()>([run, &member, index] { run(member, index); })));
    }
    if (meanwhile) meanwhile();
  } catch (...) {
    state_->has_failed = true;
    watch(futures, patience);
    throw;
  }
  watch(futures, patience);

  std::vector<Result> results;
  results.reserve(futures.size());
  for (std::size_t index = 0; index < futures.size(); ++index) {
    futures[index].get();
    results.push_back(std::move(shared->second[index].value()));
  }
  return results;
}

void Workers::load() {
  const u64 count = state_->task->layout.shape().parameters;
  require_memory(static_cast<double>(count) * sizeof(double), fmt::format("a job of {} parameters", count));
  state_->parameters = Parameters(count);
  const auto load_one = [task = state_->task.get(), values = state_->parameters.values(),
                         shape = context_.options.launch](Member& member, std::size_t /*index*/) {
    member.worker.emplace(
        member.device.is_gpu()
            ? make_gpu_executor(member.device.id, *task->job, task->layout, values, shape, &member.launches)
            : make_cpu_executor(member.device, *task->job, task->layout, values, &member.launches),
        task->layout, member.launches);
    return true;
  };
  on_every_worker(std::max(context_.options.watchdog, least_set_up_patience), load_one);
}

std::vector<u64> Workers::probe(const RangeSet& units) {
  return on_every_worker(context_.options.watchdog, [units](Member& member, std::size_t /*index*/) {
    return member.worker->probe(units);
  });
}

std::vector<WorkerSpeed> Workers::warm_up(std::vector<Range> units) {
  return on_every_worker(context_.options.watchdog,
                         [units = std::move(units)](Member& member, std::size_t /*index*/) {
                           return member.worker->warm_up(units);
                         });
}

std::vector<WorkResult> Workers::work(std::span<const std::vector<Range>> shares, double seconds,
                                      const Record& cutoff, const std::function<void()>& meanwhile) {
  const std::function<bool()> halt = [state = state_.get(), stop = context_.stop] {
    return state->has_failed || (stop != nullptr && stop->reason() != nullptr);
  };
  auto work_on_share = [shares = std::vector(shares.begin(), shares.end()), seconds, cutoff, halt,
                        changed = state_->parameters.take_changed()](Member& member, std::size_t index) {
    if (!changed.empty()) member.worker->update_parameters(changed);
    return member.worker->work(shares[index], seconds, cutoff, halt);
  };
  return on_every_worker(context_.options.watchdog, std::move(work_on_share), meanwhile);
}

}  // namespace furrow
