#include "work/layout.hpp"

#include <algorithm>
#include <utility>

namespace furrow {

Layout::Layout(Shape shape)
    : shape_(std::move(shape)),
      starts_(std::exchange(shape_.group_units, {})),
      fewest_words_(static_cast<u64>(std::max(shape_.tally_words, 0))),
      most_words_(fewest_words_) {
  if (!shape_.group_words.empty()) place_tallies(std::exchange(shape_.group_words, {}));
  if (starts_.empty() || std::count(starts_.begin(), starts_.end(), 0) != 0 || fewest_words_ == 0) {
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

void Layout::place_tallies(const std::vector<u32>& group_words) {
  if (group_words.size() != starts_.size())
    throw std::logic_error("Shape::group_words must have a number for each group, or none");
  const auto [fewest, most] = std::ranges::minmax(group_words);
  fewest_words_ = fewest;
  most_words_ = most;
  word_starts_.reserve(group_words.size() + 1);
  word_starts_.push_back(0);
  for (const u32 words : group_words) word_starts_.push_back(word_starts_.back() + words);
}

std::vector<u64> Layout::starts_in_list(std::span<const u64> groups, u64 extra) const {
  std::vector<u64> starts(groups.size() + 1);
  for (std::size_t place = 0; place < groups.size(); ++place)
    starts[place + 1] = starts[place] + words_of(groups[place]) + extra;
  return starts;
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
  u64 words = 0;
  for (Range range : ranges) {
    const u64 near = pieces.empty() ? 0 : pieces.back().first.group;
    for (u64 group = group_of(range.begin, near); range.begin < range.end; ++group) {
      const u64 units = std::min(range.end, starts_[group + 1]) - range.begin;
      pieces.push_back({{group, range.begin - starts_[group]}, units, before, words});
      before += units;
      words += words_of(group);
      range.begin += units;
    }
  }
  return pieces;
}

u64 Layout::units_within(u64 group, u64 items) const {
  u64 units = 0;
  for (u64 most = units_of(group).size(); units < most;) {
    const u64 middle = most - (most - units) / 2;
    if (shape_.items_before(middle) <= items) {
      units = middle;
    } else {
      most = middle - 1;
    }
  }
  return units;
}

/// The shares are counted in the largest units, which are the last whole ones.
u64 Layout::boundary_by_items(u64 index, u64 count) const {
  const u64 last = units_of(0).size() - 1;
  const u64 largest = last == 0 ? 1 : shape_.items_before(last) - shape_.items_before(last - 1);
  const u64 blocks = blocks_for(shape_.items_before(last + 1), largest);
  const u64 block = share_start(blocks * groups(), index, count);
  const u64 group = block / blocks;
  return starts_[group] + (group == groups() ? 0 : units_within(group, block % blocks * largest));
}

Range Layout::part(Shard shard) const {
  const auto boundary = [&](u64 index) {
    if (shape_.staged) return starts_[share_start(groups(), index, shard.count)];
    return shape_.items_before ? boundary_by_items(index, shard.count)
                               : share_start(units(), index, shard.count);
  };
  return {boundary(shard.index), boundary(shard.index + 1)};
}

std::vector<RangeSet> Layout::parts_of(const RangeSet& units, u64 count) const {
  if (!shape_.staged && shape_.items_before && units.size() >= count) {
    std::vector<RangeSet> parts;
    RangeCursor rest(units.ranges());
    double items = items_in(units.ranges());
    for (u64 left = units.size(); count > 0; --count) {
      const u64 most = left - (count - 1);
      const u64 own =
          count == 1 ? most : std::clamp<u64>(units_for(items / static_cast<double>(count), rest), 1, most);
      items -= items_in(parts.emplace_back(rest.take(own)).ranges());
      left -= own;
    }
    return parts;
  }
  if (!shape_.staged) return units.slices(count);
  std::vector<RangeSet> parts = groups_of(units).slices(count);
  for (RangeSet& part : parts) {
    std::vector<Range> ranges;
    for (const Range& groups : part.ranges()) ranges.push_back({starts_[groups.begin], starts_[groups.end]});
    part = RangeSet(std::move(ranges));
  }
  return parts;
}

u64 count_up_to(double count, u64 most) {
  return count >= static_cast<double>(most) ? most : static_cast<u64>(std::max(count, 0.0));
}

std::pair<u64, double> Layout::take_alike(RangeCursor& units, u64& group) const {
  if (!shape_.unit_cost) return {units.take_range(~u64{0}).size(), 1};
  const Piece piece = take_piece(units, group);
  return {piece.units, shape_.unit_cost(piece.first)};
}

Piece Layout::take_piece(RangeCursor& units, u64& group) const {
  const u64 first = units.position();
  group = group_of(first, group);
  return {{group, first - starts_[group]}, units.take_range(starts_[group + 1] - first).size()};
}

double Layout::effort_of(std::span<const Range> ranges) const {
  if (shape_.items_before) return items_in(ranges);
  double effort = 0;
  u64 group = 0;
  for (RangeCursor units(ranges); !units.empty();) {
    const auto [count, cost] = take_alike(units, group);
    effort += static_cast<double>(count) * cost;
  }
  return effort;
}

double Layout::items_in(std::span<const Range> ranges) const {
  double sum = 0;
  if (!shape_.items_before) {
    for (const Range& range : ranges) sum += static_cast<double>(range.size());
    return sum * (shape_.items / static_cast<double>(units()));
  }
  u64 group = 0;
  for (RangeCursor units(ranges); !units.empty();) {
    const Piece piece = take_piece(units, group);
    sum += static_cast<double>(shape_.items_before(piece.first.index + piece.units) -
                               shape_.items_before(piece.first.index));
  }
  return sum;
}

u64 Layout::units_for_items(double items, RangeCursor units) const {
  u64 taken = 0;
  for (u64 group = 0; !units.empty();) {
    const Piece piece = take_piece(units, group);
    const u64 before = shape_.items_before(piece.first.index);
    const u64 own = shape_.items_before(piece.first.index + piece.units) - before;
    if (const u64 wanted = count_up_to(items + 0.5, own); wanted < own) {
      const u64 end = units_within(group, before + wanted);
      const bool is_next_nearer =
          shape_.items_before(end + 1) - (before + wanted) <= before + wanted - shape_.items_before(end);
      return taken + end - piece.first.index + (is_next_nearer ? 1 : 0);
    }
    taken += piece.units;
    items -= static_cast<double>(own);
  }
  return taken;
}

u64 Layout::units_for(double effort, RangeCursor units) const {
  if (shape_.items_before) return units_for_items(effort, units);
  u64 taken = 0;
  for (u64 group = 0; !units.empty();) {
    const auto [count, cost] = take_alike(units, group);
    const u64 wanted = count_up_to(effort / cost + 0.5, count);
    taken += wanted;
    if (wanted < count) break;
    effort -= static_cast<double>(count) * cost;
  }
  return taken;
}

Range TallyRoom::take(Range units) {
  Range groups = layout_.groups_of(units, last_group_);
  const auto words_up_to = [&](u64 end) {
    return layout_.words_in({groups.begin, end}) + (end - groups.begin) * extra_;
  };
  if (words_up_to(groups.end) > left_) {
    u64 too_far = std::exchange(groups.end, groups.begin);
    while (groups.end + 1 < too_far) {
      const u64 middle = groups.end + (too_far - groups.end) / 2;
      (words_up_to(middle) <= left_ ? groups.end : too_far) = middle;
    }
    if (groups.size() == 0) return {units.begin, units.begin};
    units.end = layout_.units_of(groups.end - 1).end;
  }
  left_ -= words_up_to(groups.end);
  last_group_ = groups.end - 1;
  return units;
}

}  // namespace furrow
