#include "cluster/reducer.hpp"

#include <spdlog/fmt/fmt.h>

#include <map>

#include "furrow/error.hpp"

namespace furrow {
namespace {

class MpiReducer final : public Reducer {
 public:
  explicit MpiReducer(Cluster& cluster) : cluster_(cluster) {}
  void sum_to_root(TallyList& tallies, const RangeSet& /*touched*/) override {
    send_to_root(cluster_, tallies);
  }

 private:
  Cluster& cluster_;
};

/// Empty if it can work.
std::string obstacle_to_nccl(std::span<const RankView> views,
                             std::span<const std::vector<DeviceSpec>> workers) {
  if (nccl_version().empty()) return "this furrow was built without NCCL";
  std::map<std::string, std::size_t> rank_on_gpu;
  for (std::size_t rank = 0; rank < views.size(); ++rank) {
    const DeviceSpec& device = workers[rank].front();
    if (!device.is_gpu()) return fmt::format("rank {} on {} has no GPU", rank, views[rank].host);
    const auto [other, is_new] = rank_on_gpu.emplace(device.uuid + " " + views[rank].nccl_host_id, rank);
    if (!is_new) {
      return fmt::format(
          "ranks {} and {} share a GPU on {}, which NCCL allows only if each has its own NCCL_HOSTID",
          other->second, rank, views[rank].host);
    }
  }
  return {};
}

}  // namespace

void send_to_root(Cluster& cluster, TallyList& tallies) {
  cluster.climb_to_root(
      [&](int from) {
        tallies.add({tallies.layout, cluster.receive<u64>(from), cluster.receive<u64>(from)});
      },
      [&](int to) {
        cluster.send(tallies.groups, to);
        cluster.send(tallies.words, to);
      });
}

std::string choose_reduction(const std::string& request, std::span<const RankView> views,
                             std::span<const std::vector<DeviceSpec>> workers) {
  if (request != "nccl") return "mpi";
  if (const std::string obstacle = obstacle_to_nccl(views, workers); !obstacle.empty())
    throw InputError(fmt::format("--reduce nccl cannot work: {}", obstacle));
  return request;
}

std::unique_ptr<Reducer> make_reducer(const std::string& reduction, Cluster& cluster,
                                      const DeviceSpec& first_worker) {
  if (reduction == "nccl") return make_nccl_reducer(cluster, first_worker.id);
  return std::make_unique<MpiReducer>(cluster);
}

}  // namespace furrow
