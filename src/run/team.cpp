#include "run/team.hpp"

#include <spdlog/fmt/fmt.h>

#include <future>

#include "cluster/launcher.hpp"
#include "furrow/memory.hpp"
#include "run/stop.hpp"

namespace furrow {
namespace {

/// Making a CUDA context on a busy node takes far longer than a launch.
constexpr double least_set_up_patience = 120;
constexpr Seconds watch_tick{0.05};

}  // namespace

Team::Team(Cluster& cluster, const std::vector<DeviceSpec>& devices, double watchdog)
    : cluster_(cluster), watchdog_(watchdog) {
  for (const DeviceSpec& device : devices) members_.emplace_back().device = device;
}

void Team::watch(std::span<const std::future<void>> futures, double patience) {
  // Silence is counted in ticks, not by the clock, so that a suspended process does not blame its devices.
  std::vector<u64> launches(members_.size());
  std::vector<double> silence(members_.size());
  for (const std::future<void>& awaited : futures) {
    while (awaited.wait_for(watch_tick) != std::future_status::ready) {
      for (std::size_t index = 0; index < members_.size(); ++index) {
        const u64 now = members_[index].launches;
        const bool answers =
            now != launches[index] || futures[index].wait_for(Seconds(0)) == std::future_status::ready;
        launches[index] = now;
        silence[index] = answers ? 0 : silence[index] + watch_tick.count();
        if (silence[index] > patience) {
          cluster_.abandon(
              fmt::format("{}: no answer for {:g} s (--watchdog)", members_[index].device.label(), patience));
        }
      }
    }
  }
}

/// Runs task(member, index) for all at once, and returns their results.
template <class Task>
auto Team::on_every_worker(double patience, const Task& task, const std::function<void()>& meanwhile) {
  using Result = decltype(task(members_[0], 0));
  std::vector<std::optional<Result>> answers(members_.size());
  const auto run = [&](std::size_t index) {
    try {
      answers[index].emplace(task(members_[index], index));
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("{} of {}: {}", members_[index].device.label(), host_name(), error.what()));
    } catch (const std::exception& error) {
      failed_ = true;
      throw std::runtime_error(fmt::format("{}: {}", members_[index].device.label(), error.what()));
    }
  };

  std::vector<std::future<void>> futures;
  futures.reserve(members_.size());
  try {
    for (std::size_t index = 0; index < members_.size(); ++index)
      futures.push_back(members_[index].thread.start(std::packaged_task<void()>([&, index] { run(index); })));
    if (meanwhile) meanwhile();
  } catch (...) {
    // The tasks refer to this frame.
    for (const std::future<void>& future : futures) future.wait();
    throw;
  }
  watch(futures, patience);

  std::vector<Result> results;
  results.reserve(futures.size());
  for (std::size_t index = 0; index < futures.size(); ++index) {
    futures[index].get();
    results.push_back(std::move(answers[index].value()));
  }
  return results;
}

void Team::load(const Job& job, const Layout& layout, LaunchShape shape) {
  const u64 count = layout.shape().parameters;
  require_memory(static_cast<double>(count) * sizeof(double), fmt::format("a job of {} parameters", count));
  parameters_ = Parameters(count);
  const std::span<const double> values = parameters_.values();
  on_every_worker(std::max(watchdog_, least_set_up_patience), [&](Member& member, std::size_t /*index*/) {
    member.worker.emplace(member.device.is_gpu()
                              ? make_gpu_executor(member.device.id, job, layout, values, shape)
                              : make_cpu_executor(member.device, job, layout, values),
                          layout, member.launches);
    return true;
  });
}

std::vector<u64> Team::probe() {
  return on_every_worker(watchdog_,
                         [](Member& member, std::size_t /*index*/) { return member.worker->probe(); });
}

std::vector<WorkerSpeed> Team::warm_up(std::span<const Range> units) {
  return on_every_worker(
      watchdog_, [&](Member& member, std::size_t /*index*/) { return member.worker->warm_up(units); });
}

std::vector<Harvest> Team::work(std::span<const std::vector<Range>> shares, double seconds,
                                const Record& cutoff, const std::function<void()>& meanwhile) {
  const RangeSet changed = parameters_.take_changed();
  return on_every_worker(
      watchdog_,
      [&](Member& member, std::size_t index) {
        if (!changed.empty()) member.worker->update_parameters(changed);
        return member.worker->work(shares[index], seconds, cutoff,
                                   [&] { return failed_ || stop_signal() != 0; });
      },
      meanwhile);
}

}  // namespace furrow
