// What the devices' tallies say: times, bandwidths, and which devices lag.
#pragma once

#include "furrow/job.hpp"
#include "stream/bench.hpp"

namespace furrow::jobs::stream {

/// Over all repetitions but the first, which warms up.
struct Timing {
  std::string function;
  double bytes;  ///< Read and written in one repetition.
  double min_seconds;
  double max_seconds;
  double mean_seconds;

  [[nodiscard]] double bandwidth() const { return bytes / min_seconds; }
};

struct Reading {
  SurveyedDevice device;
  std::vector<Timing> timings;
  double peak_bandwidth;  ///< 0 where it is not known.
  u64 threads;
  u64 wrong_elements;
  u64 wrong_sums;
  double share_of_peers = 1;  ///< For its worst function, against the median of the others of its kind.

  [[nodiscard]] bool is_valid() const { return wrong_elements == 0 && wrong_sums == 0; }
  /// Healthy GPUs of one model agree within a few percent.
  [[nodiscard]] bool is_slow() const { return share_of_peers < 0.85; }
};

/// Of the devices that have finished.
std::vector<Reading> readings_of(const Settings& settings, const Totals& totals);

}  // namespace furrow::jobs::stream
