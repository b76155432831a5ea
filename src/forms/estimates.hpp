// Reads means, histograms and quantiles from a Monte Carlo tally.
#pragma once

#include "furrow/collectors.hpp"
#include "furrow/value.hpp"

namespace furrow::forms {

/// Either is empty where it is not known.
struct Estimate {
  Value mean{};
  Value std_error{};
};

/// The start of a tally: see MeanTally.
struct Means {
  u64 values;
  u64 copies;

  [[nodiscard]] u64 words() const;
  [[nodiscard]] u64 samples(const u64* tally) const;
  [[nodiscard]] Estimate estimate(const u64* tally, u64 value, double pivot) const;
};

struct HistogramBin {
  double low;
  double high;
  Estimate weight;  ///< That a sample adds.
};

std::vector<HistogramBin> histogram_of(const u64* tally, const detail::CollectorPlan& plan, bool is_weighted,
                                       u64 samples);

struct QuantileBin {
  double value;
  double weight;
  bool is_exact;  ///< If not, it stands for a whole octave from `value`, or the weights are too small.
};

/// Those that hold something, in ascending order.
std::vector<QuantileBin> quantiles_of(const u64* tally, const detail::CollectorPlan& plan, bool is_weighted,
                                      u64 samples);

/// The first bin at which the weights reach that share of their sum. There is a bin.
const QuantileBin& quantile_in(const std::vector<QuantileBin>& bins, double share);

}  // namespace furrow::forms
