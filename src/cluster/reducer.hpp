// Sums the ranks' tallies, with MPI or with NCCL. They are integers, so both give the same words.
#pragma once

#include "cluster/cluster.hpp"
#include "device/placement.hpp"

namespace furrow {

class Reducer {
 public:
  virtual ~Reducer() = default;
  /// Every rank gives as many words. Rank 0's become the sum.
  virtual void sum_to_root(std::vector<u64>& words) = 0;
};

/// Resolves --reduce to "mpi" or "nccl". `tally_bytes` is the size of all the tallies left to sum. Throws
/// InputError if NCCL is asked for and cannot work.
std::string choose_reduction(const std::string& request, std::span<const RankView> views,
                             std::span<const std::vector<DeviceSpec>> workers, double tally_bytes);

/// Every rank calls this together. NCCL uses the GPU of the rank's first worker.
std::unique_ptr<Reducer> make_reducer(const std::string& reduction, Cluster& cluster,
                                      const DeviceSpec& first_worker);

std::unique_ptr<Reducer> make_nccl_reducer(Cluster& cluster, int gpu);
/// Empty in a build without NCCL.
std::string nccl_version();

}  // namespace furrow
