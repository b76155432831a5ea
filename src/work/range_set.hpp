// Sets of units or groups, as sorted ranges.
#pragma once

#include <compare>
#include <span>
#include <vector>

#include "furrow/portable.hpp"

namespace furrow {

struct Range {
  u64 begin;
  u64 end;

  [[nodiscard]] u64 size() const { return end - begin; }
  auto operator<=>(const Range&) const = default;  // NOLINT(modernize-use-nullptr): clang 14 misreads it.
};

class RangeSet {
 public:
  RangeSet() = default;
  /// The union of ranges in any order.
  explicit RangeSet(std::vector<Range> ranges);
  explicit RangeSet(Range range) : RangeSet(std::vector<Range>{range}) {}

  /// Sorted, and never empty or adjacent.
  [[nodiscard]] const std::vector<Range>& ranges() const { return ranges_; }
  [[nodiscard]] bool empty() const { return ranges_.empty(); }
  [[nodiscard]] u64 size() const;
  [[nodiscard]] bool contains(Range range) const;

  RangeSet operator|(const RangeSet& other) const;
  RangeSet operator-(const RangeSet& other) const;
  RangeSet operator&(const RangeSet& other) const { return *this - (*this - other); }
  auto operator<=>(const RangeSet&) const = default;  // NOLINT(modernize-use-nullptr): clang 14 misreads it.

  /// The members in `range`, less its `begin`.
  [[nodiscard]] RangeSet within(Range range) const;
  /// Adds the ranges to `ranges`, each `offset` further on.
  void append_to(std::vector<Range>& ranges, u64 offset = 0) const;
  /// `count` sets that follow one another, and whose sizes differ by one at most.
  [[nodiscard]] std::vector<RangeSet> slices(u64 count) const;

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const Range& range : ranges_) {
      for (u64 member = range.begin; member < range.end; ++member) visit(member);
    }
  }

 private:
  std::vector<Range> ranges_;
};

/// Where share `index` of `count` equal ones begins.
inline u64 share_start(u64 total, u64 index, u64 count) {
  return static_cast<u64>(static_cast<__uint128_t>(total) * index / count);
}

/// Hands out the members of a list of ranges from the front.
class RangeCursor {
 public:
  explicit RangeCursor(std::span<const Range> ranges) : ranges_(ranges) {}

  [[nodiscard]] bool empty() const { return ranges_.empty(); }
  /// The next member.
  [[nodiscard]] u64 position() const { return ranges_.front().begin + used_; }
  /// At most `most` members, from one range.
  [[nodiscard]] Range peek_range(u64 most) const {
    return {position(), position() + lesser(most, ranges_.front().end - position())};
  }
  Range take_range(u64 most);
  /// `count` members, or all that are left.
  std::vector<Range> take(u64 count);

 private:
  std::span<const Range> ranges_;
  u64 used_ = 0;
};

}  // namespace furrow
