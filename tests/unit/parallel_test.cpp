#include "furrow/parallel.hpp"

#include <gtest/gtest.h>

#include <boost/crc.hpp>
#include <numeric>
#include <random>

#include "store/checksum.hpp"

namespace {

using namespace furrow;

TEST(Blocks, EndInTheirOrderAndCoverAll) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<u64> expected(random() % 300);
    std::iota(expected.begin(), expected.end(), 0);
    std::vector<u64> seen;
    const auto work = [&](u64 begin, u64 end) -> InOrder {
      return [&seen, begin, end] {
        for (u64 place = begin; place < end; ++place) seen.push_back(place);
      };
    };
    for_each_block_in_order(expected.size(), work, 1 + random() % 20);
    EXPECT_EQ(seen, expected);
  }
}

TEST(Blocks, ThrowWhatTheLowestThrowsAndEndNoneAfterIt) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 50; ++trial) {
    const u64 lowest = random() % 40;
    const bool throws_in_order = trial % 2 == 0;
    u64 ended = 0;
    const auto work = [&](u64 block, u64 /*end*/) -> InOrder {
      if (block > lowest || (block == lowest && !throws_in_order))
        throw std::runtime_error(std::to_string(block));
      return [&, block] {
        if (block == lowest) throw std::runtime_error(std::to_string(block));
        ++ended;
      };
    };
    try {
      for_each_block_in_order(50, work, 1);
      ADD_FAILURE();
    } catch (const std::runtime_error& error) {
      EXPECT_EQ(error.what(), std::to_string(lowest));
    }
    EXPECT_EQ(ended, lowest);
  }
}

TEST(Checksum, IsTheCrcOfAllTheBytesHoweverTheyAreCut) {
  EXPECT_EQ(extend_checksum(extend_checksum(0, "1234"), "56789"), 0xCBF43926);
  std::mt19937 random(3);
  std::string bytes(3'500'000, ' ');
  for (char& byte : bytes) byte = static_cast<char>(random());
  boost::crc_32_type whole;
  whole.process_bytes(bytes.data(), bytes.size());
  for (const std::size_t cut : {std::size_t{0}, std::size_t{1} << 20, random() % bytes.size()})
    EXPECT_EQ(extend_checksum(extend_checksum(0, bytes.substr(0, cut)), bytes.substr(cut)), whole.checksum());
}

}  // namespace
