#include "stream/readings.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace furrow::jobs::stream {
namespace {

Timing timing_of(const Settings& settings, const u64* tally, std::size_t place) {
  struct Traffic {
    const char* name;
    double arrays;
  };
  constexpr std::array<Traffic, 6> all = {
      {{"Copy", 2}, {"Mul", 2}, {"Add", 3}, {"Triad", 3}, {"Dot", 2}, {"Nstream", 4}}};
  const Traffic traffic = all.at(static_cast<std::size_t>(settings.functions[place]));
  Timing timing{traffic.name, traffic.arrays * static_cast<double>(settings.array_bytes()), 1e300, 0, 0};
  for (u64 repetition = 1; repetition < settings.repetitions; ++repetition) {
    const double seconds = static_cast<double>(tally[settings.time_word(repetition, place)]) / 1e9;
    timing.min_seconds = lesser(timing.min_seconds, seconds);
    timing.max_seconds = greater(timing.max_seconds, seconds);
    timing.mean_seconds += seconds;
  }
  timing.mean_seconds /= static_cast<double>(settings.repetitions - 1);
  return timing;
}

void compare(const std::vector<Reading*>& peers) {
  for (std::size_t place = 0; place < peers.front()->timings.size(); ++place) {
    std::vector<double> sorted;
    sorted.reserve(peers.size());
    for (const Reading* peer : peers) sorted.push_back(peer->timings[place].bandwidth());
    std::sort(sorted.begin(), sorted.end());
    // For a device below it, the upper median of all is the median of the others.
    const double median = sorted[sorted.size() / 2];
    for (Reading* peer : peers)
      peer->share_of_peers = lesser(peer->share_of_peers, peer->timings[place].bandwidth() / median);
  }
}

}  // namespace

std::vector<Reading> readings_of(const Settings& settings, const Totals& totals) {
  std::vector<Reading> readings;
  for (std::size_t group = 0; group < totals.devices.size(); ++group) {
    const u64* tally = totals.tally(group);
    if (tally[settings.time_word(settings.repetitions - 1, 0)] == 0) continue;
    Reading& reading =
        readings.emplace_back(Reading{totals.devices[group],
                                      {},
                                      static_cast<double>(tally[Settings::peak_bytes_per_second]),
                                      tally[Settings::threads],
                                      tally[Settings::wrong_elements],
                                      tally[Settings::wrong_sums]});
    for (std::size_t place = 0; place < settings.functions.size(); ++place)
      reading.timings.push_back(timing_of(settings, tally, place));
  }
  std::map<std::pair<std::string, u64>, std::vector<Reading*>> kinds;
  for (Reading& reading : readings) kinds[{reading.device.name, reading.threads}].push_back(&reading);
  for (const auto& [kind, peers] : kinds) compare(peers);
  return readings;
}

}  // namespace furrow::jobs::stream
