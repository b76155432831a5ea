#include "run/range_set.hpp"

#include <algorithm>

namespace furrow {

RangeSet::RangeSet(std::vector<Range> ranges) {
  if (!std::ranges::is_sorted(ranges, {}, &Range::begin)) std::ranges::sort(ranges, {}, &Range::begin);
  for (const Range& range : ranges) {
    if (range.begin >= range.end) continue;
    if (ranges_.empty() || ranges_.back().end < range.begin) {
      ranges_.push_back(range);
    } else {
      ranges_.back().end = std::max(ranges_.back().end, range.end);
    }
  }
}

u64 RangeSet::size() const {
  u64 size = 0;
  for (const Range& range : ranges_) size += range.size();
  return size;
}

bool RangeSet::contains(Range range) const {
  if (range.size() == 0) return true;
  const auto found =
      std::partition_point(ranges_.begin(), ranges_.end(), [&](Range own) { return own.end <= range.begin; });
  return found != ranges_.end() && found->begin <= range.begin && range.end <= found->end;
}

RangeSet RangeSet::operator|(const RangeSet& other) const {
  std::vector<Range> both(ranges_.size() + other.ranges_.size());
  std::ranges::merge(ranges_, other.ranges_, both.begin(), {}, &Range::begin, &Range::begin);
  return RangeSet(std::move(both));
}

RangeSet RangeSet::operator-(const RangeSet& other) const {
  RangeSet rest;
  auto hole = other.ranges_.begin();
  for (Range range : ranges_) {
    for (; hole != other.ranges_.end() && hole->begin < range.end; ++hole) {
      if (range.begin < hole->begin) rest.ranges_.push_back({range.begin, hole->begin});
      range.begin = std::max(range.begin, hole->end);
      if (hole->end > range.end) break;  // It may cut the next range too.
    }
    if (range.begin < range.end) rest.ranges_.push_back(range);
  }
  return rest;
}

Range RangeCursor::take_range(u64 most) {
  const Range range = peek_range(most);
  used_ += range.size();
  if (used_ == ranges_.front().size()) {
    ranges_ = ranges_.subspan(1);
    used_ = 0;
  }
  return range;
}

std::vector<Range> RangeCursor::take(u64 count) {
  std::vector<Range> taken;
  while (count > 0 && !empty()) count -= taken.emplace_back(take_range(count)).size();
  return taken;
}

}  // namespace furrow
