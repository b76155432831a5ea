// A Monte Carlo job as its options define it, and its function on a device.
#pragma once

#include "forms/collector_plans.hpp"
#include "forms/estimates.hpp"
#include "forms/sweep.hpp"

namespace furrow::forms {

/// Which of the form's later options a job has. One that declares such a name itself keeps it.
struct SamplingOptions {
  bool has_target;
  bool has_sweep;
  bool has_octaves;
  std::vector<std::string> sweepable;
};

class Sampling {
 public:
  /// Reads the options, and takes the first sample of each point.
  Sampling(Options& options, MonteCarloForm of_form, const SamplingOptions& known);

  MonteCarloForm form;
  u64 key;
  std::optional<double> target_error;
  u64 samples;  ///< Of each point. With a target, the most.
  Sweep sweep;
  Means means;
  std::vector<CollectorPlans> collectors;  ///< For each point.
  std::vector<double> pivots;              ///< For each point and value.

  [[nodiscard]] Estimate estimate(u64 point, const u64* tally, u64 value) const {
    return means.estimate(tally, value, pivots[point * means.values + value]);
  }

  [[nodiscard]] Kernel load(Device& device) const;

 private:
  /// With no functions, pivots or scratch.
  [[nodiscard]] FormLaunch blank_launch() const;

  std::optional<Options> options_;
};

}  // namespace furrow::forms
