#include "run/layout.hpp"

#include <algorithm>
#include <utility>

namespace furrow {

Layout::Layout(Shape shape) : shape_(std::move(shape)), starts_(std::exchange(shape_.group_units, {})) {
  if (starts_.empty() || std::count(starts_.begin(), starts_.end(), 0) != 0 || shape_.tally_words < 1) {
    throw std::logic_error("a job needs a group, a unit in every group, and a word in its tally");
  }
  u64 units = 0;
  for (u64& start : starts_) {
    const u64 size = std::exchange(start, units);
    if (__builtin_add_overflow(units, size, &units)) {
      throw InputError("the job has 2^64 units of work or more; split it into smaller jobs");
    }
  }
  starts_.push_back(units);
}

u64 Layout::group_of(u64 unit, u64 near) const {
  for (u64 group = near; group < std::min(near + 2, groups()); ++group) {
    if (starts_[group] <= unit && unit < starts_[group + 1]) return group;
  }
  return static_cast<u64>(std::upper_bound(starts_.begin(), starts_.end(), unit) - starts_.begin()) - 1;
}

RangeSet Layout::groups_of(const RangeSet& units) const {
  std::vector<Range> groups;
  for (const Range& range : units.ranges())
    groups.push_back(groups_of(range, groups.empty() ? 0 : groups.back().end - 1));
  return RangeSet(std::move(groups));
}

std::vector<Piece> Layout::pieces_of(std::span<const Range> ranges) const {
  std::vector<Piece> pieces;
  u64 before = 0;
  for (Range range : ranges) {
    const u64 near = pieces.empty() ? 0 : pieces.back().first.group;
    for (u64 group = group_of(range.begin, near); range.begin < range.end; ++group) {
      const u64 units = std::min(range.end, starts_[group + 1]) - range.begin;
      pieces.push_back({{group, range.begin - starts_[group]}, units, before});
      before += units;
      range.begin += units;
    }
  }
  return pieces;
}

u64 Layout::end_of_groups(u64 first, u64 count) const { return starts_[std::min(first + count, groups())]; }

Range Layout::part(Shard shard) const {
  const auto boundary = [&](u64 index) {
    const auto share_of = [&](u64 total) {
      return static_cast<u64>(static_cast<__uint128_t>(total) * index / shard.count);
    };
    return shape_.staged ? starts_[share_of(groups())] : share_of(units());
  };
  return {boundary(shard.index), boundary(shard.index + 1)};
}

}  // namespace furrow
