#include <map>

#include "run/attempt.hpp"
#include "run/drivers.hpp"
#include "run/opening.hpp"

namespace furrow {
namespace {

void count_memory_sharers(Placement& placement) {
  std::map<std::string, std::vector<DeviceSpec*>> cpus_of_host;
  for (std::size_t rank = 0; rank < placement.workers.size(); ++rank) {
    for (DeviceSpec& device : placement.workers[rank]) {
      if (!device.is_gpu()) cpus_of_host[placement.views[rank].host].push_back(&device);
    }
  }
  for (const auto& [host, cpus] : cpus_of_host) {
    for (DeviceSpec* cpu : cpus) cpu->memory_sharers = cpus.size();
  }
}

/// Makes each rank's CPU threads one worker, and keeps only the device with `number`, unless that is 0.
void choose_devices(Placement& placement, u64 number) {
  u64 devices = 0;
  for (std::vector<DeviceSpec>& workers : placement.workers) {
    const auto cpu = std::find_if(workers.begin(), workers.end(),
                                  [](const DeviceSpec& worker) { return !worker.is_gpu(); });
    if (cpu != workers.end()) {
      cpu->threads = static_cast<int>(workers.end() - cpu);
      workers.erase(cpu + 1, workers.end());
    }
    for (DeviceSpec& device : std::exchange(workers, {})) {
      if (++devices == number || number == 0) workers.push_back(std::move(device));
    }
  }
  if (number > devices)
    throw InputError(fmt::format("--device: there is no device {}; --list shows 1 to {}", number, devices));
  placement.first_device_number = greater<i64>(1, static_cast<i64>(number));
  count_memory_sharers(placement);
}

/// A table of the devices with their numbers.
std::string list_devices(Placement placement) {
  choose_devices(placement, 0);
  TextRows rows = {{"device", "rank", "host", "kind", "name"}};
  for (std::size_t rank = 0; rank < placement.workers.size(); ++rank) {
    for (const DeviceSpec& device : placement.workers[rank]) {
      const std::string kind =
          device.is_gpu() ? device.label() : counted(static_cast<std::size_t>(device.threads), "CPU thread");
      rows.push_back(
          {std::to_string(rows.size()), std::to_string(rank), placement.views[rank].host, kind, device.name});
    }
  }
  return format_table(rows);
}

void measure(const Context& context, const std::shared_ptr<Task>& task, std::optional<Attempt>& attempt) {
  Cluster& cluster = context.cluster;
  const Layout& layout = task->layout;
  const auto rank = static_cast<std::size_t>(cluster.rank());
  const std::vector<std::size_t> first_workers = context.placement.first_workers();
  std::vector<std::vector<Range>> shares;
  for (u64 group = first_workers[rank]; group < first_workers[rank + 1]; ++group)
    shares.push_back({layout.units_of(group)});

  Workers workers(context, task);
  cluster.together([&] { workers.load(); });
  cluster.on_root([&] { attempt->start_clock(); });
  std::vector<WorkResult> results;
  cluster.together(
      [&] { results = workers.work(shares, context.options.time_limit.value_or(INFINITY), Record{}); });

  RoundTotal total{{}, {&layout}};
  std::vector<WorkReport> reports;
  for (WorkResult& result : results) {
    total.tallies.add(std::move(result.tallies));
    reports.push_back(result.report);
  }
  reports = cluster.all_gather(reports, first_workers);
  send_to_root(cluster, total.tallies);
  cluster.on_root([&] {
    std::vector<Range> done;
    for (u64 group = 0; group < layout.groups(); ++group)
      done.push_back({layout.units_of(group).begin, layout.units_of(group).begin + reports[group].units});
    total.units = RangeSet(std::move(done));
    attempt->enter(total, reports);
    attempt->stop_clock({});
  });
}

}  // namespace

Outcome drive_survey(Context& context, const std::shared_ptr<Task>& task, Survey survey, Phases phases) {
  Cluster& cluster = context.cluster;
  if (survey.list_only) return {.can_resume = false, .text = list_devices(context.placement)};
  context.options.progress = "none";
  cluster.together([&] {
    if (context.options.shard) throw InputError("--shard: a survey of devices has no parts");
    choose_devices(context.placement, survey.device);
    task->lay_out_survey(context.placement.first_workers().back());
  });

  std::optional<Attempt> attempt;
  Outcome outcome;
  guarding(context, attempt, [&] {
    cluster.on_root([&] {
      std::unique_ptr<RunDirectory> directory;
      as_user_input([&] {
        if (context.request.in_memory) return;
        directory = std::make_unique<RunDirectory>(directory_of(*task, context.options), context.log);
        open_survey(*directory, *task, context.options.fresh);
      });
      attempt.emplace(context, *task, std::move(directory), std::nullopt, std::move(phases));
      attempt->begin();
    });
    measure(context, task, attempt);
    outcome = outcome_of(context, [&] { return attempt->finish(); });
  });
  outcome.can_resume = false;
  return outcome;
}

}  // namespace furrow
