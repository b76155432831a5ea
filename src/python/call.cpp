#include "python/call.hpp"

#include "cli/program.hpp"
#include "python/world.hpp"
#include "run/calls.hpp"

namespace furrow::binding {
namespace {

void share(Cluster& cluster, Answer& answer) {
  const auto share_texts = [&](std::vector<std::string>& texts) {
    u64 count = texts.size();
    cluster.broadcast_value(count);
    texts.resize(count);
    for (std::string& text : texts) cluster.broadcast(text);
  };
  std::vector<std::string> names;
  for (const auto& file : answer.run.files) names.push_back(file.first);
  share_texts(names);
  for (const std::string& name : names) cluster.broadcast(answer.run.files[name]);
  cluster.broadcast(answer.run.summary);
  share_texts(answer.paths);
  cluster.broadcast_value(answer.has_passed);
  cluster.broadcast_value(answer.is_at_time_limit);
}

/// `work` fills in rank 0's answer.
Answer on_ranks(Call& call, const std::function<void(Context&, Answer&)>& work) {
  // Before MPI starts: mpirun forwards USR1, whose default is to kill.
  const StopSignals signals(call.stop, call.catching);
  call.request.stop = &call.stop;
  call.request.most_rows = call.request.in_memory ? ~u64{0} : 0;
  std::optional<Communicator> ranks = std::exchange(call.request.communicator, {});
  if (ranks) {
    meet_ranks(*ranks);
  } else {
    ranks = meet_world();
  }

  const auto answer_on_all = [&](Context& context) {
    Answer answer;
    work(context, answer);
    share(context.cluster, answer);
    for (const std::string& signal : context.cluster.all_gather(std::to_string(signals.received())))
      answer.signal = greater(answer.signal, std::stoi(signal));
    return answer;
  };
  // After a fatal fault MPI cannot go on, and a thread may be stuck in it, so no exception would do.
  return with_cluster(call.request, ranks, answer_on_all, ranks ? end_at_once : nullptr);
}

Answer compute(Call& call, const std::optional<Path>& resumed) {
  return on_ranks(call, [&](Context& context, Answer& answer) {
    const Outcome outcome = run_request(context, call.jobs, resumed);
    answer.has_passed = outcome.has_passed;
    answer.is_at_time_limit = seconds_since(context.started) >= context.options.time_limit.value_or(INFINITY);
    context.cluster.on_root([&] { answer.run = stored_run_of(outcome); });
  });
}

Answer on_root(Call& call, const std::function<void(Answer&)>& work) {
  return on_ranks(call,
                  [&](Context& context, Answer& answer) { context.cluster.on_root([&] { work(answer); }); });
}

}  // namespace

Answer Call::run() { return compute(*this, {}); }

Answer Call::resume(const std::string& directory) { return compute(*this, directory); }

Answer Call::split(const std::string& directory, u64 count) {
  return on_root(*this,
                 [&](Answer& answer) { answer.paths = furrow::split(jobs, directory, count, request); });
}

Answer Call::merge(const std::vector<std::string>& directories) {
  return on_root(*this, [&](Answer& answer) {
    const Outcome outcome = furrow::merge(jobs, directories, request);
    answer.run = stored_run_of(outcome);
    answer.has_passed = outcome.has_passed;
  });
}

Answer Call::report(const std::string& directory) {
  return on_root(*this, [&](Answer& answer) { answer.paths = {furrow::report(jobs, directory, request)}; });
}

}  // namespace furrow::binding
