#include "device/placement.hpp"

#include <gtest/gtest.h>

#include "cluster/reducer.hpp"
#include "furrow/error.hpp"

namespace {

using namespace furrow;
using Lines = std::vector<std::string>;

/// A rank that sees a GPU for each letter of `uuids`.
RankView rank(const std::string& host, const std::string& uuids, std::vector<int> cores = {0},
              int threads = -1) {
  RankView view{.host = host, .cores = std::move(cores), .cpu_threads = threads};
  for (const char uuid : uuids) view.gpus.push_back({"GPU", {uuid}, static_cast<int>(view.gpus.size())});
  return view;
}

/// For each rank, its GPUs' letters and a dot for each CPU thread.
Lines placed(const std::vector<RankView>& views) {
  Lines lines;
  for (const std::vector<DeviceSpec>& workers : place_workers(views)) {
    std::string& line = lines.emplace_back();
    for (const DeviceSpec& worker : workers) line += worker.is_gpu() ? worker.uuid : ".";
  }
  return lines;
}

TEST(Placement, SharesANodesGpusAmongItsRanks) {
  EXPECT_EQ(placed({rank("x", "abcd")}), Lines{"abcd"});
  EXPECT_EQ(placed({rank("x", "abc"), rank("y", "d"), rank("x", "abc")}), (Lines{"ac", "d", "b"}));
  EXPECT_EQ(placed({rank("x", "ab"), rank("x", "ab"), rank("x", "ab")}), (Lines{"a", "b", "a"}));
}

TEST(Placement, LeavesEachRankItsOwnGpusWhenSlurmHasBoundThem) {
  EXPECT_EQ(placed({rank("x", "ab"), rank("x", "cd")}), (Lines{"ab", "cd"}));
}

TEST(Placement, GivesACpuRankItsShareOfTheCoresThatItMayUse) {
  EXPECT_EQ(placed({rank("x", "", {0, 1, 2, 3}), rank("x", "", {0, 1, 2, 3}), rank("y", "", {0, 1, 2})}),
            (Lines{"..", "..", "..."}));
  EXPECT_EQ(placed({rank("x", ""), rank("x", ""), rank("x", "")}), (Lines{".", ".", "."}));
}

TEST(Placement, AddsCpuThreadsBesideGpusOnlyWhenAsked) {
  EXPECT_EQ(placed({rank("x", "a", {0}, 2)}), Lines{"a.."});
}

TEST(Reduction, RefusesNcclForRanksThatShareAGpuUnlessTheyPoseAsHosts) {
  if (nccl_version().empty()) GTEST_SKIP() << "built without NCCL";
  std::vector<RankView> views = {rank("x", "a"), rank("x", "a")};
  EXPECT_THROW(choose_reduction("nccl", views, place_workers(views)), InputError);
  EXPECT_EQ(choose_reduction("auto", views, place_workers(views)), "mpi");
  views[1].nccl_host_id = "other";
  EXPECT_EQ(choose_reduction("nccl", views, place_workers(views)), "nccl");
  EXPECT_EQ(choose_reduction("auto", views, place_workers(views)), "mpi");
}

}  // namespace
