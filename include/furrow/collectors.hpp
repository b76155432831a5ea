// Members of a Monte Carlo function that gather the values which it adds to them. docs/forms.md shows their
// use.
#pragma once

#include "furrow/portable.hpp"

namespace furrow {

enum class CollectorKind { histogram, weighted_histogram, quantiles, weighted_quantiles };

namespace detail {

/// What a collector is, and where it keeps what it gathers.
struct CollectorPlan {
  // The user gives these to a histogram.
  double low = 0;
  double high = 0;
  u64 bins = 0;
  // The job fills in the rest.
  double bins_per_width = 0;
  u32 octaves = 0;        ///< Of quantiles.
  u32 first_word = 0;     ///< In the tally.
  u32 first_window = 0;   ///< In the shared memory of a GPU's block.
  u32 window_words = 0;   ///< There.
  u64 first_scratch = 0;  ///< In the memory that a running sample has to itself.
};

/// Moves a collector's values to the tally. See kernels/keepers.hpp.
template <CollectorKind Kind>
class Keeper;

/// It holds the last value until the function returns. So a function that adds once has no side effect: a CPU
/// can run it in vector registers, and a GPU's threads enter their values together.
template <CollectorKind Kind>
class Collector {
 public:
  static constexpr CollectorKind kind = Kind;
  static constexpr bool takes_weights =
      Kind == CollectorKind::weighted_histogram || Kind == CollectorKind::weighted_quantiles;

  Collector() = default;

  // Members of the template, so that a file which adds nothing needs no Keeper.
  FURROW_INLINE void add(double x) const { hold(x, 1); }
  FURROW_INLINE void add(double x, double weight) const {
    static_assert(takes_weights, "a weight needs a WeightedHistogram or WeightedQuantiles");
    hold(x, weight);
  }

 protected:
  FURROW_INLINE Collector(double low, double high, u64 bins) : plan_{low, high, bins} {}

  FURROW_INLINE void hold(double x, double weight) const {
    if (is_holding_ != 0) keeper_->take(lane_, x_, weight_);
    x_ = x;
    weight_ = weight;
    is_holding_ = 1;
  }

 private:
  friend class Keeper<Kind>;

  CollectorPlan plan_{};  // First, where the job finds it.
  Keeper<Kind>* keeper_ = nullptr;
  u32 lane_ = 0;
  mutable u32 is_holding_ = 0;
  mutable double x_ = 0;
  mutable double weight_ = 0;
};

}  // namespace detail

/// Counts the values from `low` up to but not including `high`, in bins of one width.
struct Histogram : detail::Collector<CollectorKind::histogram> {
  FURROW_INLINE Histogram(double low, double high, u64 bins) : Collector(low, high, bins) {}
};

/// The same for weights, of either sign. What one sample adds to a bin must be below 1e19 in size.
struct WeightedHistogram : detail::Collector<CollectorKind::weighted_histogram> {
  FURROW_INLINE WeightedHistogram(double low, double high, u64 bins) : Collector(low, high, bins) {}
};

/// Gives any quantile of the values to 0.1%.
struct Quantiles : detail::Collector<CollectorKind::quantiles> {};

/// The same for weights from 0 to 4e9.
struct WeightedQuantiles : detail::Collector<CollectorKind::weighted_quantiles> {};

}  // namespace furrow
