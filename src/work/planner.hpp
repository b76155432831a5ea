// Splits the lowest unfinished units among the workers by their speed. It uses no clock and no communication:
// ranks that feed it the same reports get the same plans.
#pragma once

#include "work/layout.hpp"

namespace furrow {

/// Bounds the tallies that one round reduces: 32 MB.
inline constexpr u64 most_round_words = u64{1} << 22;

struct WorkerSpeed {
  double effort_per_second;  ///< As Layout::effort_of counts it.
  u64 width;                 ///< The fewest units that keep the whole device busy.
};

struct Plan {
  std::vector<std::vector<Range>> shares;  ///< One for each worker.
  double seconds;                          ///< Then the workers stop, done or not.
};

/// A worker finishes its share from the front, so a count says which units it did.
struct WorkReport {
  u64 units;
  double seconds;
  double items = 0;
};

struct Stage {
  u64 group;
  u64 end;  ///< In units from the group's first. 0: the group needs no more.
};

class Planner {
 public:
  /// `stage_ends` has an entry for each group of a staged job, and is empty otherwise.
  Planner(const Layout& layout, RangeSet pending, std::vector<u64> stage_ends,
          std::vector<WorkerSpeed> speeds, double longest_round);

  [[nodiscard]] const RangeSet& pending() const { return pending_; }

  [[nodiscard]] Plan plan(double seconds_left) const;
  /// Returns the units that the round finished. The rest of the plan is pending again.
  RangeSet complete(const Plan& plan, std::span<const WorkReport> reports);
  void begin_stages(std::span<const Stage> stages);

 private:
  [[nodiscard]] std::vector<Range> lowest_units(u64 wanted) const;

  const Layout& layout_;
  RangeSet pending_;
  std::vector<u64> stage_ends_;
  std::vector<WorkerSpeed> speeds_;
  double longest_round_;
  double next_round_;
};

/// What workers measure their speeds on. A stage that has not begun is left out, since its units may take far
/// longer.
std::vector<Range> warm_up_units(const Layout& layout, const RangeSet& pending,
                                 std::span<const u64> stage_ends);

}  // namespace furrow
