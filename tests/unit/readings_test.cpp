#include "stream/readings.hpp"

#include <gtest/gtest.h>

namespace furrow::jobs::stream {
namespace {

/// Which devices are called slow, when each takes the given time for its second repetition.
std::vector<i64> slow_among(const std::vector<std::pair<std::string, u64>>& times) {
  const Settings settings{{Function::triad}, 2, 1000, false};
  const u64 words = settings.time_word(2, 0);
  std::vector<u64> tallies;
  std::vector<SurveyedDevice> devices;
  for (const auto& [name, nanoseconds] : times) {
    tallies.resize(tallies.size() + words);
    tallies.back() = nanoseconds;
    devices.push_back({std::ssize(devices) + 1, 0, "host", name});
  }
  std::vector<i64> slow;
  for (const Reading& reading : readings_of(settings, {tallies, words, {}, devices})) {
    if (reading.is_slow()) slow.push_back(reading.device.number);
  }
  return slow;
}

TEST(Stream, NamesADeviceWellBelowThoseOfItsOwnModel) {
  using Numbers = std::vector<i64>;
  EXPECT_EQ(slow_among({{"A", 100}, {"A", 130}}), Numbers{2});
  EXPECT_EQ(slow_among({{"A", 100}, {"A", 150}, {"A", 104}, {"A", 70}}), Numbers{2});
  EXPECT_EQ(slow_among({{"A", 100}, {"B", 300}, {"A", 110}}), Numbers{});
}

}  // namespace
}  // namespace furrow::jobs::stream
