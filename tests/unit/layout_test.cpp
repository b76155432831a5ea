// Tallies of unlike widths, and the parameters of stages.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "device/executor.hpp"
#include "work/parameters.hpp"
#include "work/tally_list.hpp"

namespace {

using namespace furrow;

Shape uneven_shape(std::mt19937_64& random) {
  Shape shape{.group_units = std::vector<u64>(1 + random() % 50)};
  for (u64& units : shape.group_units) {
    units = 1 + random() % 4;
    shape.group_words.push_back(static_cast<u32>(random() % 5 == 0 ? random() % 400'000 + 1 : 13));
  }
  return shape;
}

TEST(TallyRoom, TakesAsManyPiecesAsALaunchHoldsAndNoMore) {
  std::mt19937_64 random(13);
  for (int trial = 0; trial < 2000; ++trial) {
    const Shape shape = uneven_shape(random);
    const Layout layout(shape);
    TallyRoom room(layout, launch_room(layout), piece_words);
    std::vector<Range> ranges;
    u64 refused_words = 0;
    for (u64 begin = random() % layout.units(); begin < layout.units() && refused_words == 0;) {
      const Range asked{begin, std::min(layout.units(), begin + 1 + random() % 40)};
      const Range taken = room.take(asked);
      if (taken.size() > 0) ranges.push_back(taken);
      if (taken != asked) refused_words = shape.group_words[layout.group_of(taken.end)] + piece_words;
      begin = asked.end + random() % 2;
    }
    ASSERT_FALSE(ranges.empty());
    const std::vector<Piece> pieces = layout.pieces_of(ranges);
    u64 words = 0;
    for (const Piece& piece : pieces) {
      ASSERT_EQ(piece.words_before, words);
      words += shape.group_words[piece.first.group];
    }
    ASSERT_LE(words, most_launch_words(layout));
    ASSERT_LE(pieces.size(), most_launch_pieces(layout));
    ASSERT_TRUE(refused_words == 0 ||
                words + pieces.size() * piece_words + refused_words > launch_room(layout));
  }
}

TEST(TallyList, AddsAndWidensTalliesOfUnlikeWidths) {
  const Layout layout({.group_units = {1, 1, 1, 1}, .group_words = {2, 3, 1, 2}});
  TallyList list{&layout, {1}, {1, 2, 3}};
  list.add({&layout, {1, 3}, {10, 20, 30, 4, 5}});
  list.widen_to(RangeSet(Range{0, 4}));
  EXPECT_EQ(list.words, (std::vector<u64>{0, 0, 11, 22, 33, 0, 4, 5}));
}

TEST(Layout, RefusesWidthsThatDoNotFitTheGroups) {
  EXPECT_THROW(Layout({.group_units = {1, 1}, .group_words = {2}}), std::logic_error);
  EXPECT_THROW(Layout({.group_units = {1, 1}, .group_words = {2, 0}}), std::logic_error);
}

TEST(Parameters, PassOnOnlyWhatHasChanged) {
  Parameters root(8);
  Parameters other(8);
  other.apply(root.set(std::vector<StageParameters>{{5, {1, 2}}, {0, {3}}}));
  other.take_changed();
  const ParameterChanges changes = root.set(std::vector<StageParameters>{{0, {3, -0.0}}, {}, {5, {1, 2, 4}}});
  EXPECT_EQ(changes.places, (std::vector<Range>{{1, 2}, {7, 8}}));
  other.apply(changes);
  EXPECT_EQ(other.take_changed().ranges(), changes.places);
  EXPECT_TRUE(std::ranges::equal(other.values(), std::vector<double>{3, 0, 0, 0, 0, 1, 2, 4}));
  EXPECT_TRUE(std::signbit(other.values()[1]));
  EXPECT_THROW(root.set(std::vector<StageParameters>{{7, {1, 2}}}), std::logic_error);
}

}  // namespace
