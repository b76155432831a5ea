// One rank's copy of what the job has given for its stages: Launch::parameters.
#pragma once

#include "furrow/job.hpp"
#include "work/range_set.hpp"

namespace furrow {

/// What rank 0 sends the others when stages begin.
struct ParameterChanges {
  std::vector<Range> places;  ///< Ascending.
  std::vector<double> values;
};

class Parameters {
 public:
  explicit Parameters(u64 count) : values_(count) {}

  /// They stay at this address.
  [[nodiscard]] std::span<const double> values() const { return values_; }

  /// Takes what the job gave, and returns what of it is new.
  ParameterChanges set(std::span<const StageParameters> given);
  /// Takes what `set` returned for another copy.
  void apply(const ParameterChanges& changes);

  /// The places that have changed since the last call.
  RangeSet take_changed();

 private:
  std::vector<double> values_;
  RangeSet changed_;
};

}  // namespace furrow
