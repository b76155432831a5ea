// How a job's units are numbered: group after group.
#pragma once

#include "furrow/job.hpp"
#include "work/range_set.hpp"

namespace furrow {

/// Which of its siblings a run is. A whole run is shard 0 of 1.
struct Shard {
  u64 index = 0;
  u64 count = 1;
  bool is_part = false;  ///< `split` made it, from what another run had left.
  u64 split = 0;         ///< Of a part: the hash of the units that were shared, which its siblings have too.
  /// What kind of run has the work from before the split. `share` is a shard or a part.
  enum class Source { none, whole, share } source = Source::none;

  [[nodiscard]] const char* kind() const { return is_part ? "part" : "shard"; }
  [[nodiscard]] bool is_whole() const { return count == 1 && !is_part; }
  bool operator==(const Shard&) const = default;
};

/// A double as a count of at most `most`.
u64 count_up_to(double count, u64 most);

class Layout {
 public:
  /// Throws InputError if the units do not fit 64 bits.
  explicit Layout(Shape shape);

  /// Without group_units and group_words, which the functions below replace.
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] u64 units() const { return starts_.back(); }
  [[nodiscard]] u64 groups() const { return starts_.size() - 1; }
  [[nodiscard]] double items_in(std::span<const Range> ranges) const;

  [[nodiscard]] Range units_of(u64 group) const { return {starts_[group], starts_[group + 1]}; }
  /// It needs no search if the answer is `near` or the next group, as it is in a walk over a stage's ranges.
  [[nodiscard]] u64 group_of(u64 unit, u64 near = 0) const;
  [[nodiscard]] Range groups_of(Range units, u64 near = 0) const {
    const u64 first = group_of(units.begin, near);
    return {first, group_of(units.end - 1, first) + 1};
  }
  [[nodiscard]] RangeSet groups_of(const RangeSet& units) const;

  /// In the tallies of the groups before it. `group` may be one past the last.
  [[nodiscard]] u64 words_before(u64 group) const {
    return word_starts_.empty() ? group * most_words_ : word_starts_[group];
  }
  [[nodiscard]] u64 words_in(Range groups) const {
    return words_before(groups.end) - words_before(groups.begin);
  }
  [[nodiscard]] u64 words_of(u64 group) const { return words_in({group, group + 1}); }
  [[nodiscard]] u64 words() const { return words_before(groups()); }
  // In one group's tally.
  [[nodiscard]] u64 fewest_words() const { return fewest_words_; }
  [[nodiscard]] u64 most_words() const { return most_words_; }
  /// Where each starts, and the last ends, in a list of the groups' tallies with `extra` words to each.
  [[nodiscard]] std::vector<u64> starts_in_list(std::span<const u64> groups, u64 extra = 0) const;
  /// `tallies` has those of all the groups.
  [[nodiscard]] Totals totals(std::span<const u64> tallies, std::span<const Record> records = {}) const {
    return {tallies, static_cast<std::size_t>(shape_.tally_words), records, {}, word_starts_};
  }

  [[nodiscard]] bool has_unit_costs() const { return shape_.unit_cost || shape_.items_before; }
  /// The sum of the units' costs. Where the shape gives none, each is 1.
  [[nodiscard]] double effort_of(std::span<const Range> ranges) const;
  /// How many of the next units come nearest to that effort.
  [[nodiscard]] u64 units_for(double effort, RangeCursor units) const;

  /// Ascending ranges, cut where groups end.
  [[nodiscard]] std::vector<Piece> pieces_of(std::span<const Range> ranges) const;

  /// An equal part of the units; of the items, if units differ in size; of the groups, if the job has stages.
  [[nodiscard]] Range part(Shard shard) const;
  /// The same for all the parts of some units. With stages, each part has its groups whole.
  [[nodiscard]] std::vector<RangeSet> parts_of(const RangeSet& units, u64 count) const;

 private:
  void place_tallies(const std::vector<u32>& group_words);
  /// Takes the next units that are of one group.
  Piece take_piece(RangeCursor& units, u64& group) const;
  /// Takes the next units that cost alike, and gives their number and each one's cost.
  std::pair<u64, double> take_alike(RangeCursor& units, u64& group) const;
  /// With Shape::items_before: the number of a group's first units that hold at most that many items.
  [[nodiscard]] u64 units_within(u64 group, u64 items) const;
  [[nodiscard]] u64 units_for_items(double items, RangeCursor units) const;
  [[nodiscard]] u64 boundary_by_items(u64 index, u64 count) const;

  Shape shape_;
  std::vector<u64> starts_;
  std::vector<u64> word_starts_;  // Empty without Shape::group_words.
  u64 fewest_words_;
  u64 most_words_;
};

/// Space for tallies, which ascending ranges of units use up. A range needs one for each group that it
/// touches.
class TallyRoom {
 public:
  /// A tally takes `extra` words more than its own. Any one fits at first, however few `words` are.
  TallyRoom(const Layout& layout, u64 words, u64 extra = 0)
      : layout_(layout), left_(greater(words, layout.most_words() + extra)), extra_(extra) {}

  /// The front of `units` that fits, which may be empty.
  Range take(Range units);

 private:
  const Layout& layout_;
  u64 left_;
  u64 extra_;
  u64 last_group_ = 0;
};

}  // namespace furrow
