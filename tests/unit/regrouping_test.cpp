// Merging and growing, against sums that are taken unit by unit.
#include <gtest/gtest.h>

#include <random>

#include "work/carry.hpp"
#include "work/combine.hpp"
#include "work/ledger.hpp"

namespace {

using namespace furrow;

/// The last unit of each group is short, so it changes when the group grows.
class ScrambledSums final : public Job {
 public:
  explicit ScrambledSums(std::vector<u64> group_units) : group_units_(std::move(group_units)) {}

  [[nodiscard]] Shape shape() const override {
    return {.group_units = group_units_, .tally_words = 2, .item_name = "units"};
  }
  [[nodiscard]] Kernel load(Device& /*device*/) const override { return {}; }
  [[nodiscard]] Fields summarise(const Totals& /*totals*/) const override { return {}; }
  [[nodiscard]] std::vector<std::string> columns() const override { return {}; }
  void tabulate(const Totals& /*totals*/, const RowWriter& /*write*/) const override {}

  [[nodiscard]] RoundTotal compute(const Layout& layout, const RangeSet& units) const {
    RoundTotal round{units, {&layout}, {}};
    units.for_each([&](u64 unit) {
      const u64 group = layout.group_of(unit);
      const u64 index = unit - layout.units_of(group).begin;
      const u64 name = (group * 1000 + index) * 2 + (index + 1 == group_units_[group] ? 1 : 0);
      round.tallies.add(group, std::array{u64{1}, name * name * name * 0x9e3779b97f4a7c15});
    });
    return round;
  }

 private:
  std::vector<u64> group_units_;
};

/// A job at one size. Each step goes through the stored form, as a run's does.
struct SizedSums {
  ScrambledSums job;
  Layout layout{job.shape()};
  RangeSet all{Range{0, layout.units()}};

  [[nodiscard]] RangeSet some_units(std::mt19937_64& random) const {
    std::vector<Range> ranges(random() % 5);
    for (Range& range : ranges) {
      range.begin = random() % layout.units();
      range.end = range.begin + 1 + random() % lesser<u64>(8, layout.units() - range.begin);
    }
    return RangeSet(std::move(ranges));
  }

  /// Takes out those of the surplus that are among `units`, and with none left, computes those that it lacks.
  [[nodiscard]] StoredWork resumed(const StoredWork& work, const RangeSet& units) const {
    Snapshot stored = snapshot_of(work, layout);
    Ledger ledger(job, layout, stored);
    ledger.extend_journal();
    while (!ledger.surplus().empty() && !(ledger.surplus().back() & units).empty())
      ledger.take_out(job.compute(layout, ledger.surplus().back() & units));
    if (ledger.surplus().empty()) ledger.add(job.compute(layout, units - ledger.done()));
    Snapshot next = ledger.take_snapshot();
    next.journal.insert(next.journal.begin(), stored.journal.begin(), stored.journal.end());
    return work_in(next, layout);
  }

  [[nodiscard]] u64 units_left(const StoredWork& work) const {
    return layout.units() - work.done(layout).size() + surplus_in(work);
  }

  static u64 surplus_in(const StoredWork& work) {
    u64 units = 0;
    for (const GroupWork& own : work.groups) units += own.surplus_size();
    return units;
  }

  /// Any number of runs, some of which are merges that still have a surplus.
  [[nodiscard]] std::vector<PartWork> some_parts(std::mt19937_64& random, int depth) const {
    std::vector<PartWork> parts(1 + random() % 4);
    for (PartWork& part : parts) {
      part.is_share = depth == 0 || random() % 2 == 0;
      if (!part.is_share) part.work = combine(some_parts(random, depth - 1), layout).work;
      part.work = resumed(part.work, some_units(random));
    }
    return parts;
  }

  void expect_to_end_right(const StoredWork& work) const {
    std::vector<u64> words;
    for (const GroupWork& own : resumed(work, all).groups)
      words.insert(words.end(), own.tally.begin(), own.tally.end());
    EXPECT_EQ(words, job.compute(layout, all).tallies.words);
  }
};

std::vector<u64> some_group_units(std::mt19937_64& random) {
  std::vector<u64> units(1 + random() % 4);
  for (u64& own : units) own = 1 + random() % 20;
  return units;
}

TEST(Combine, EndsInTheWholeSumAndCostsNoMoreThanTheOverlap) {
  int with_surplus = 0;
  for (u64 seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    const SizedSums sums{ScrambledSums(some_group_units(random))};
    const std::vector<PartWork> parts = sums.some_parts(random, 2);
    RangeSet covered;
    u64 counted = 0;
    for (const PartWork& part : parts) {
      covered = covered | part.work.done(sums.layout);
      counted += part.work.done(sums.layout).size() + SizedSums::surplus_in(part.work);
    }
    EXPECT_FALSE(find_disagreement(parts));
    const StoredWork merged = combine(parts, sums.layout).work;
    EXPECT_LE(sums.units_left(merged), (sums.all - covered).size() + counted - covered.size());
    for (const PartWork& part : parts) EXPECT_LE(sums.units_left(merged), sums.units_left(part.work));
    sums.expect_to_end_right(merged);
    with_surplus += SizedSums::surplus_in(merged) > 0 ? 1 : 0;
  }
  EXPECT_GT(with_surplus, 100);
}

TEST(Combine, FindsTwoPartsWithOtherTalliesForTheSameUnits) {
  const SizedSums sums{ScrambledSums({5, 5})};
  std::vector<PartWork> parts;
  for (const Range units : {Range{0, 7}, Range{2, 10}, Range{4, 7}})
    parts.push_back({sums.resumed({}, RangeSet(units))});
  ++parts[2].work.groups[1].tally[1];
  const Disagreement found = find_disagreement(parts).value();
  EXPECT_EQ(std::tuple(found.first, found.second, found.group), std::tuple(0U, 2U, 1U));
  parts[2].is_exact = false;
  EXPECT_FALSE(find_disagreement(parts));
}

TEST(Carry, KeepsAllButTheShortUnitsAndEndsInTheLargerSum) {
  for (u64 seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    std::vector<u64> units = some_group_units(random);
    const SizedSums smaller{ScrambledSums(units)};
    std::vector<GroupCarry> groups;
    for (u64& own : units) {
      groups.push_back({groups.size(), own - 1});
      own += random() % 9;
    }
    const SizedSums larger{ScrambledSums(units)};
    const Carry carry(smaller.layout, larger.layout, groups);

    StoredWork work = combine(smaller.some_parts(random, 2), smaller.layout).work;
    const u64 done = work.done(smaller.layout).size();
    for (const RangeSet& changed : carry.cut(work)) {
      smaller.job.compute(smaller.layout, changed)
          .tallies.for_each([&](u64 group, std::span<const u64> tally) {
            subtract_words(tally, std::ranges::find(work.groups, group, &GroupWork::group)->tally.data());
          });
    }
    carry.renumber(work, larger.job);
    EXPECT_GE(work.done(larger.layout).size() + units.size(), done);
    larger.expect_to_end_right(work);

    // Shards that grow alike still share all the units, and none twice.
    const u64 count = 1 + random() % 5;
    RangeSet owned;
    for (u64 index = 0; index < count; ++index) {
      const RangeSet scope = carry.scope(RangeSet(smaller.layout.part({index, count})), {index, count});
      EXPECT_TRUE((owned & scope).empty());
      owned = owned | scope;
    }
    EXPECT_EQ(owned, larger.all);
  }
}

}  // namespace
