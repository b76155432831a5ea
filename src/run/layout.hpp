// How a job's units are numbered: group after group.
#pragma once

#include "furrow/job.hpp"
#include "run/range_set.hpp"

namespace furrow {

struct Shard {
  u64 index = 0;
  u64 count = 1;

  bool operator==(const Shard&) const = default;
};

class Layout {
 public:
  /// Throws InputError if the units do not fit 64 bits.
  explicit Layout(Shape shape);

  /// Without group_units, which the functions below replace.
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::size_t tally_words() const { return static_cast<std::size_t>(shape_.tally_words); }
  [[nodiscard]] u64 units() const { return starts_.back(); }
  [[nodiscard]] u64 groups() const { return starts_.size() - 1; }
  [[nodiscard]] double tally_bytes() const {
    return static_cast<double>(groups() * tally_words() * sizeof(u64));
  }
  [[nodiscard]] double items_per_unit() const { return shape_.items / static_cast<double>(units()); }

  [[nodiscard]] Range units_of(u64 group) const { return {starts_[group], starts_[group + 1]}; }
  /// It needs no search if the answer is `near` or the next group, as it is in a walk over a stage's ranges.
  [[nodiscard]] u64 group_of(u64 unit, u64 near = 0) const;
  [[nodiscard]] Range groups_of(Range units, u64 near = 0) const {
    const u64 first = group_of(units.begin, near);
    return {first, group_of(units.end - 1, first) + 1};
  }
  [[nodiscard]] RangeSet groups_of(const RangeSet& units) const;

  /// Ascending ranges, cut where groups end.
  [[nodiscard]] std::vector<Piece> pieces_of(std::span<const Range> ranges) const;

  /// Where `count` groups end, or all of them, from the group `first` on.
  [[nodiscard]] u64 end_of_groups(u64 first, u64 count) const;

  /// An equal part of the units; of the groups, if the job has stages.
  [[nodiscard]] Range part(Shard shard) const;

 private:
  Shape shape_;
  std::vector<u64> starts_;
};

}  // namespace furrow
