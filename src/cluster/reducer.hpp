// Sums the ranks' tallies, with MPI or with NCCL. They are integers, so both give the same words.
#pragma once

#include "cluster/cluster.hpp"
#include "device/placement.hpp"
#include "work/tally_list.hpp"

namespace furrow {

class Reducer {
 public:
  virtual ~Reducer() = default;
  /// Rank 0's tallies become the sum. `touched` has the groups of all the ranks.
  virtual void sum_to_root(TallyList& tallies, const RangeSet& touched) = 0;
};

/// The sum with MPI: each rank sends only the tallies that it has.
void send_to_root(Cluster& cluster, TallyList& tallies);

/// Resolves --reduce to "mpi" or "nccl". auto is MPI, which NCCL passes at no size in docs/speed.md. Throws
/// InputError if NCCL is asked for and cannot work.
std::string choose_reduction(const std::string& request, std::span<const RankView> views,
                             std::span<const std::vector<DeviceSpec>> workers);

/// Every rank calls this together. NCCL uses the GPU of the rank's first worker.
std::unique_ptr<Reducer> make_reducer(const std::string& reduction, Cluster& cluster,
                                      const DeviceSpec& first_worker);

std::unique_ptr<Reducer> make_nccl_reducer(Cluster& cluster, int gpu);
/// Empty in a build without NCCL.
std::string nccl_version();

}  // namespace furrow
