// Units that grow, and a GPU thread's way through a unit of samples.
#include <gtest/gtest.h>

#include <random>

#include "forms/collector_plans.hpp"
#include "forms/compaction.hpp"
#include "forms/draws.hpp"
#include "furrow/monte_carlo.hpp"
#include "support/forms/walk.hpp"
#include "work/layout.hpp"

namespace {

using namespace furrow;
using detail::SampleUnits;

TEST(GrowingUnits, AreThoseThatCountingGives) {
  using Units = detail::GrowingUnits<3, 4>;
  const std::vector<u64> sizes = {1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 4, 4, 4, 4, 8, 8, 8, 8, 8, 8, 8};
  u64 item = 0;
  for (u64 unit = 0; unit < sizes.size(); ++unit) {
    ASSERT_EQ(Units::items_before(unit), item);
    for (u64 own = 1; own <= sizes[unit]; ++own, ++item) {
      ASSERT_EQ(Units::unit_of(item), unit);
      ASSERT_EQ(Units::items_in(unit, 1, item + 1), own);
    }
  }
  EXPECT_EQ(Units::items_in(0, Units::units_for(~u64{0}), ~u64{0}), ~u64{0});
}

TEST(GrowingUnits, ShardsAndPartsHaveEqualNumbersOfItems) {
  std::mt19937_64 random(15);
  for (int trial = 0; trial < 300; ++trial) {
    const u64 samples = 100 + (random() >> (25 + random() % 39));
    const u64 groups = 1 + random() % 5;
    const u64 count = 1 + random() % 9;
    const Layout layout(
        {.group_units = std::vector(groups, SampleUnits::units_for(samples)),
         .items = static_cast<double>(samples * groups),
         .items_before = [samples](u64 units) { return lesser(SampleUnits::items_before(units), samples); }});
    const double share = layout.shape().items / static_cast<double>(count);
    const auto slack =
        static_cast<double>(2 * std::clamp<u64>(samples / SampleUnits::alike, 1, SampleUnits::largest));
    const std::vector<RangeSet> parts = layout.parts_of(RangeSet(Range{0, layout.units()}), count);
    Range ends{};  // Of the shards and of the parts so far.
    for (u64 index = 0; index < count; ++index) {
      const Range shard = layout.part({index, count});
      const Range part = parts.at(index).ranges().at(0);
      ASSERT_EQ((Range{shard.begin, part.begin}), std::exchange(ends, {shard.end, part.end}));
      ASSERT_NEAR(layout.items_in({&shard, 1}), share, slack * static_cast<double>(groups));
      ASSERT_NEAR(layout.items_in({&part, 1}), share, slack);
    }
    ASSERT_EQ(ends, (Range{layout.units(), layout.units()}));
  }
}

TEST(GpuUnit, GivesTheTallyThatACpusLanesGive) {
  Walk walk{0.2, 1, 5, 3, 1000, {-2, 2, 70}, {-2, 2, 70}};
  const std::vector<CollectorMember> members = detail::collectors_among<Walk>(Walk::Members{});
  const forms::CollectorPlans plans(members, reinterpret_cast<std::byte*>(&walk),
                                    detail::MeanTally::copy_words(2), 32);
  plans.write_to(members, reinterpret_cast<std::byte*>(&walk));
  std::vector<u64> scratch(plans.scratch_words * detail::cpu_lanes);
  const std::array pivots = {0.25, 3.0};
  std::array<u64, RecordSink::counter_count> counters{};

  // Where the units first double, and where the samples' numbers pass 32 bits.
  for (const u64 first : {2 * SampleUnits::alike - 2, SampleUnits::unit_of(u64{1} << 32) - 2}) {
    std::vector<u64> by_lanes(plans.tally_words);
    std::vector<u64> by_threads(plans.tally_words);
    const FormLaunch launch{.units = 4,
                            .piece_count = 1,
                            .first_piece = {{0, first}, 4, 0, 0},
                            .tallies = by_lanes.data(),
                            .records = {.counters = counters.data()},
                            .functions = &walk,
                            .items = SampleUnits::items_before(first + 4) - 1,
                            .sampling = {.key = 7,
                                         .pivots = pivots.data(),
                                         .mean_copies = 1,
                                         .scratch = scratch.data(),
                                         .scratch_words = plans.scratch_words,
                                         .draw = forms::draw_for_lanes,
                                         .compact = forms::compact_columns}};
    Sampler<Walk>::on_cpu(launch);
    for (u64 unit = first; unit < first + 5; ++unit) {
      detail::KeepersOf<Walk> keepers;
      detail::GpuUnit<Walk>(launch, {0, unit}, keepers)
          .run({by_threads.data(), nullptr, false, scratch.data(), 0}, unit < first + 4);
    }
    EXPECT_EQ(by_lanes[detail::MeanTally::samples], launch.items - SampleUnits::items_before(first));
    EXPECT_TRUE(by_threads == by_lanes);
  }
  EXPECT_EQ(counters[RecordSink::faults], 0U);
}

}  // namespace
