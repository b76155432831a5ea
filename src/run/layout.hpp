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
  [[nodiscard]] u64 group_of(u64 unit) const;
  [[nodiscard]] Range groups_of(Range units) const {
    return {group_of(units.begin), group_of(units.end - 1) + 1};
  }
  [[nodiscard]] RangeSet groups_of(const RangeSet& units) const;

  /// Ascending ranges, cut where groups end.
  [[nodiscard]] std::vector<Piece> pieces_of(std::span<const Range> ranges) const;

  /// The first unit that is more than `groups` groups on from `unit`, or the end.
  [[nodiscard]] u64 end_of_groups(u64 unit, u64 groups) const;

  /// An equal part of the units; of the groups, if the job has stages.
  [[nodiscard]] Range part(Shard shard) const;

 private:
  Shape shape_;
  std::vector<u64> starts_;
};

}  // namespace furrow
