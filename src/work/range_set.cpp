#include "work/range_set.hpp"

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

RangeSet RangeSet::within(Range range) const {
  RangeSet part;
  for (auto own = std::ranges::upper_bound(ranges_, range.begin, {}, &Range::end);
       range.size() > 0 && own != ranges_.end() && own->begin < range.end; ++own) {
    part.ranges_.push_back(
        {std::max(own->begin, range.begin) - range.begin, std::min(own->end, range.end) - range.begin});
  }
  return part;
}

void RangeSet::append_to(std::vector<Range>& ranges, u64 offset) const {
  for (const Range& range : ranges_) ranges.push_back({range.begin + offset, range.end + offset});
}

std::vector<RangeSet> RangeSet::slices(u64 count) const {
  std::vector<RangeSet> slices;
  const u64 total = size();
  RangeCursor rest(ranges_);
  for (u64 index = 0; index < count; ++index)
    slices.emplace_back(rest.take(share_start(total, index + 1, count) - share_start(total, index, count)));
  return slices;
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
