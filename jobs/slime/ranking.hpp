// The richest pairs of an area, in order.
#pragma once

#include <array>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <vector>

#include "furrow/launch.hpp"
#include "slime/rank_kernel.hpp"

namespace furrow::jobs::slime {

/// It is made when it is first asked for, by all the devices that ask.
class Ranking {
 public:
  /// The area has at least `count` pairs.
  Ranking(Area area, u64 count);

  std::span<const Pair> pairs(Device& device);
  /// On all the host's cores.
  std::span<const Pair> pairs();

 private:
  /// Runs `count` tiles from `first`, as Device::prepare does.
  using RunTiles = std::function<void(const RankKernel& body, u64 first, u64 count, std::span<u64> tally)>;

  void help(RankKernel body, const RunTiles& run);
  void take_batches(RankKernel body, const RunTiles& run, std::unique_lock<std::mutex>& lock);
  void keep(std::span<const u64> found, u64 tiles);
  [[nodiscard]] u64 kept_from(u32 least) const;
  void sort_kept();

  u64 count_;
  std::vector<u32> table_;
  RankKernel body_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::once_flag on_host_;
  u64 tiles_taken_ = 0;
  u64 tiles_done_ = 0;
  bool has_failed_ = false;
  /// Whether the tiles so far are taken for a fair sample of all.
  bool trusts_sample_ = true;
  /// Of the tiles that are done, `kept_` has every pair with this many even chunks or more, by that number.
  u32 least_ = 0;
  std::array<std::vector<u64>, farm_chunks + 1> kept_;
  std::vector<Pair> pairs_;
};

}  // namespace furrow::jobs::slime
