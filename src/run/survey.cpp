#include "run/survey.hpp"

#include <spdlog/fmt/fmt.h>

#include <map>

#include "cluster/reducer.hpp"
#include "report/format.hpp"
#include "run/team.hpp"

namespace furrow {
namespace {

void count_memory_sharers(Crew& crew) {
  std::map<std::string, std::vector<DeviceSpec*>> cpus_of_host;
  for (std::size_t rank = 0; rank < crew.workers.size(); ++rank) {
    for (DeviceSpec& device : crew.workers[rank]) {
      if (!device.is_gpu()) cpus_of_host[crew.views[rank].host].push_back(&device);
    }
  }
  for (const auto& [host, cpus] : cpus_of_host) {
    for (DeviceSpec* cpu : cpus) cpu->memory_sharers = cpus.size();
  }
}

}  // namespace

std::string list_devices(Crew crew) {
  choose_devices(crew, 0);
  TextRows rows = {{"device", "rank", "host", "kind", "name"}};
  for (std::size_t rank = 0; rank < crew.workers.size(); ++rank) {
    for (const DeviceSpec& device : crew.workers[rank]) {
      const std::string kind =
          device.is_gpu() ? device.label() : counted(static_cast<std::size_t>(device.threads), "CPU thread");
      rows.push_back(
          {std::to_string(rows.size()), std::to_string(rank), crew.views[rank].host, kind, device.name});
    }
  }
  return format_table(rows);
}

void choose_devices(Crew& crew, u64 number) {
  u64 devices = 0;
  for (std::vector<DeviceSpec>& workers : crew.workers) {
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
  crew.first_device_number = greater<i64>(1, static_cast<i64>(number));
  count_memory_sharers(crew);
}

void run_survey(Cluster& cluster, const Task& task, const RunOptions& options, const Crew& crew,
                Recorder* recorder) {
  const Layout& layout = task.layout;
  const auto rank = static_cast<std::size_t>(cluster.rank());
  const std::vector<std::size_t> first_workers = crew.first_workers();
  std::vector<std::vector<Range>> shares;
  for (u64 group = first_workers[rank]; group < first_workers[rank + 1]; ++group)
    shares.push_back({layout.units_of(group)});

  Team team(cluster, crew.workers[rank], options.watchdog);
  cluster.together([&] { team.load(*task.job, layout, options.launch); });
  if (cluster.is_root()) recorder->start_clock("none");
  std::vector<Harvest> harvests;
  cluster.together([&] { harvests = team.work(shares, options.time_limit.value_or(INFINITY), Record{}); });

  RoundTotal total{{}, {&layout}};
  std::vector<WorkReport> reports;
  for (Harvest& harvest : harvests) {
    total.tallies.add(std::move(harvest.tallies));
    reports.push_back(harvest.report);
  }
  reports = cluster.all_gather(reports, first_workers);
  send_to_root(cluster, total.tallies);
  if (!cluster.is_root()) return;

  std::vector<Range> done;
  for (u64 group = 0; group < layout.groups(); ++group) {
    done.push_back({layout.units_of(group).begin, layout.units_of(group).begin + reports[group].units});
  }
  total.units = RangeSet(std::move(done));
  recorder->add_round(total, reports);
}

}  // namespace furrow
