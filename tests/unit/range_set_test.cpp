#include "work/range_set.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

#include "work/best_records.hpp"

namespace {

using namespace furrow;
using Bits = std::bitset<64>;

Bits bits_of(const std::vector<Range>& ranges) {
  Bits bits;
  for (const Range& range : ranges) {
    for (u64 member = range.begin; member < range.end; ++member) bits.set(member);
  }
  return bits;
}

std::vector<Range> random_ranges(std::mt19937_64& random) {
  std::vector<Range> ranges(random() % 7);
  for (Range& range : ranges) {
    range.begin = random() % 50;
    range.end = range.begin + random() % 14;
  }
  return ranges;
}

TEST(RangeSet, BehavesAsASetOfBits) {
  std::mt19937_64 random(4);
  for (int trial = 0; trial < 5000; ++trial) {
    const std::vector<Range> left = random_ranges(random);
    const std::vector<Range> right = random_ranges(random);
    const RangeSet a(left);
    const RangeSet b(right);
    ASSERT_EQ(bits_of((a | b).ranges()), bits_of(left) | bits_of(right));
    ASSERT_EQ(bits_of((a & b).ranges()), bits_of(left) & bits_of(right));
    ASSERT_EQ(bits_of((a - b).ranges()), bits_of(left) & ~bits_of(right));
    ASSERT_EQ(a.size(), bits_of(left).count());
    ASSERT_EQ(a.ranges().size(), (bits_of(left) & ~(bits_of(left) << 1)).count());
    for (const Range& range : right) ASSERT_EQ(a.contains(range), (bits_of({range}) & ~bits_of(left)).none());
  }
}

TEST(RangeCursor, HandsOutMembersAcrossRanges) {
  const std::vector<Range> ranges = {{2, 5}, {9, 12}};
  RangeCursor cursor(ranges);
  EXPECT_EQ(cursor.take(4), (std::vector<Range>{{2, 5}, {9, 10}}));
  EXPECT_EQ(cursor.take(100), (std::vector<Range>{{10, 12}}));
  EXPECT_TRUE(cursor.empty());
}

TEST(BestRecords, KeepsTheFirstInOrderHoweverTheyArrive) {
  std::mt19937_64 random(5);
  for (const u64 limit : {0U, 1U, 7U, 500U, 2000U}) {
    std::vector<Record> records(1000);
    std::vector<std::pair<u64, u64>> expected;
    for (Record& record : records) {
      record = {random() % 20, random()};
      expected.emplace_back(record[0], record[1]);
    }
    std::sort(expected.begin(), expected.end());
    expected.resize(std::min<u64>(limit, expected.size()));

    BestRecords best(limit);
    best.add(records);
    std::vector<std::pair<u64, u64>> kept;
    for (const Record& record : best.sorted()) kept.emplace_back(record[0], record[1]);
    EXPECT_EQ(kept, expected);
  }
}

}  // namespace
