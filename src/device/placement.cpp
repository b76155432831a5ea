#include "device/placement.hpp"

#include <spdlog/fmt/fmt.h>

#include <boost/algorithm/string/join.hpp>
#include <cmath>
#include <map>
#include <set>

#include "base/format.hpp"
#include "base/host.hpp"
#include "furrow/error.hpp"

namespace furrow {
namespace {

std::vector<DeviceSpec> candidate_gpus(const DeviceRequest& request, const VisibleGpus& visible,
                                       const std::string& host) {
  const auto count = static_cast<int>(visible.gpus.size());
  std::vector<int> ids = request.gpu_ids;
  for (int id = 0; request.gpu_ids.empty() && id < count; ++id) ids.push_back(id);

  std::vector<DeviceSpec> gpus;
  for (const int id : ids) {
    if (id >= count) {
      throw InputError(
          fmt::format("--gpu-ids: {} has no GPU {}; {}", host, id,
                      count == 0 ? visible.why_none : fmt::format("its ids are 0 to {}", count - 1)));
    }
    const Gpu& gpu = visible.gpus[static_cast<std::size_t>(id)];
    gpus.push_back({gpu.name, gpu.uuid, id});
  }
  if (count == 0 && gpu_is_expected()) {
    throw InputError(fmt::format("{} has a GPU, but it cannot be used: {}. Mend that, or add --cpu", host,
                                 visible.why_none));
  }
  return gpus;
}

/// Ranks share GPUs only with those that list the same ones: with --gpus-per-task, each has its own GPU 0.
std::string sharing_key(const RankView& view) {
  std::string key = view.host;
  for (const DeviceSpec& gpu : view.gpus) key += " " + gpu.uuid;
  return key;
}

}  // namespace

RankView look_around(const DeviceRequest& request) {
  RankView view{host_name(),
                {},
                {},
                cpu_name(),
                allowed_cores(),
                request.cpu_threads.value_or(-1),
                environment("NCCL_HOSTID").value_or("")};
  if (request.cpu_only) return view;
  const VisibleGpus visible = visible_gpus();
  view.gpus = candidate_gpus(request, visible, view.host);
  view.why_no_gpu = visible.why_none;
  return view;
}

std::vector<std::vector<DeviceSpec>> place_workers(std::span<const RankView> views) {
  std::map<std::string, std::size_t> sharers;
  std::map<std::string, std::map<int, int>> ranks_on_core;
  for (const RankView& view : views) {
    ++sharers[sharing_key(view)];
    for (const int core : view.cores) ++ranks_on_core[view.host][core];
  }

  std::map<std::string, std::size_t> served;
  std::vector<std::vector<DeviceSpec>> placement;
  for (const RankView& view : views) {
    std::vector<DeviceSpec>& workers = placement.emplace_back();
    const std::string key = sharing_key(view);
    const std::size_t turn = served[key]++;
    for (std::size_t index = turn; index < view.gpus.size(); index += sharers[key])
      workers.push_back(view.gpus[index]);
    if (workers.empty() && !view.gpus.empty()) workers.push_back(view.gpus[turn % view.gpus.size()]);

    double cores = 0;
    for (const int core : view.cores) cores += 1.0 / ranks_on_core[view.host][core];
    int threads = view.cpu_threads;
    if (workers.empty() && threads < 1) threads = greater(1, static_cast<int>(std::lround(cores)));
    for (int thread = 0; thread < threads; ++thread) workers.push_back({view.cpu, "", thread});
  }
  return placement;
}

std::vector<std::size_t> Placement::first_workers() const {
  std::vector<std::size_t> firsts = {0};
  for (const std::vector<DeviceSpec>& rank : workers) firsts.push_back(firsts.back() + rank.size());
  return firsts;
}

std::string Placement::describe_devices() const {
  std::map<std::string, std::set<std::string>> gpus;
  std::map<std::string, std::size_t> threads;
  for (const std::vector<DeviceSpec>& rank : workers) {
    for (const DeviceSpec& device : rank) {
      if (device.is_gpu()) {
        gpus[device.name].insert(device.uuid);
      } else {
        threads[device.name] += static_cast<std::size_t>(device.threads);
      }
    }
  }
  std::vector<std::string> parts;
  parts.reserve(gpus.size() + threads.size());
  for (const auto& [name, uuids] : gpus) parts.push_back(fmt::format("{} x {}", uuids.size(), name));
  for (const auto& [name, count] : threads)
    parts.push_back(fmt::format("{} of {}", counted(count, "CPU thread"), name));
  return boost::join(parts, ", ");
}

std::string Placement::describe_worker(std::size_t worker) const {
  std::size_t rank = 0;
  for (; worker >= workers[rank].size(); ++rank) worker -= workers[rank].size();
  return fmt::format("{} of {}, rank {} ({})", workers[rank][worker].label(), views[rank].host, rank,
                     workers[rank][worker].name);
}

}  // namespace furrow
