#include "price/market/strike_curve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace furrow::jobs::price {
namespace {

/// Both ends, and those between whose gap is not far less than the gap on either side of it.
std::vector<std::size_t> evenly_graded(const std::vector<double>& points) {
  constexpr double most_gap_ratio = 8;
  const auto gap = [&](std::size_t one, std::size_t other) { return std::fabs(points[one] - points[other]); };
  std::vector<std::size_t> kept(points.size());
  std::iota(kept.begin(), kept.end(), 0);
  for (int direction = 0; direction < 2; ++direction) {
    std::vector<std::size_t> fewer;
    for (const std::size_t point : kept) {
      const bool is_crowded =
          fewer.size() > 1 && most_gap_ratio * gap(point, fewer.back()) < gap(fewer.back(), fewer.end()[-2]);
      if (!is_crowded)
        fewer.push_back(point);
      else if (point == kept.back())
        fewer.back() = point;
    }
    kept.assign(fewer.rbegin(), fewer.rend());
  }
  return kept;
}

std::vector<double> those_at(const std::vector<std::size_t>& places, const std::vector<double>& all) {
  std::vector<double> some(places.size());
  std::ranges::transform(places, some.begin(), [&](std::size_t place) { return all[place]; });
  return some;
}

}  // namespace

/// A point from one strike to the next.
struct StrikeCurve::Between {
  /// Between wild quotes a spline could go below 0. It keeps this share of the lesser of them.
  static constexpr double least_share = 0.25;

  std::size_t strike;
  std::size_t lesser_strike;  ///< Of the two, that with the lesser variance.
  double next_share;          ///< Of the next strike's bump. Its first two derivatives are 0 at both strikes.
  Spline::Mix mix;
  double variance;
  double floor;

  Between(const StrikeCurve& curve, double point) : mix(curve.spline_.mix_at(point)) {
    const std::vector<double>& points = curve.log_strikes_;
    strike = static_cast<std::size_t>(std::upper_bound(points.begin() + 1, points.end() - 1, point) -
                                      points.begin()) -
             1;
    lesser_strike = curve.variances_[strike] < curve.variances_[strike + 1] ? strike : strike + 1;
    const double way = (point - points[strike]) / (points[strike + 1] - points[strike]);
    next_share = way * way * way * (10 - way * (15 - 6 * way));
    variance = curve.spline_.of(mix) + (1 - next_share) * curve.bumps_[strike] +
               next_share * curve.bumps_[strike + 1];
    floor = least_share * curve.variances_[lesser_strike];
  }
};

StrikeCurve::StrikeCurve(std::vector<double> log_strikes, std::vector<double> variances)
    : log_strikes_(std::move(log_strikes)),
      variances_(std::move(variances)),
      kept_(evenly_graded(log_strikes_)),
      spline_(those_at(kept_, log_strikes_), those_at(kept_, variances_)),
      bumps_(variances_.size()) {
  for (std::size_t strike = 0; strike < bumps_.size(); ++strike) {
    if (!std::ranges::binary_search(kept_, strike))
      bumps_[strike] = variances_[strike] - spline_.of(spline_.mix_at(log_strikes_[strike]));
  }
}

double StrikeCurve::variance(double log_strike) const {
  if (variances_.size() == 1) return variances_[0];
  const Between at(*this, log_strike);
  return std::max(at.variance, at.floor);
}

void StrikeCurve::add_variance_derivatives(double log_strike, double scale, std::span<double> sums) const {
  if (variances_.size() == 1) return add_derivatives(spline_.mix_at(log_strike), scale, sums);
  const Between at(*this, log_strike);
  if (at.variance < at.floor) {
    sums[at.lesser_strike] += scale * Between::least_share;
    return;
  }
  // A quote depends on itself alone, and not by a hair on the others.
  if (log_strike == log_strikes_[at.strike]) {
    sums[at.strike] += scale;
    return;
  }
  add_derivatives(at.mix, scale, sums);
  for (const auto& [strike, share] :
       {std::pair(at.strike, 1 - at.next_share), {at.strike + 1, at.next_share}}) {
    if (std::ranges::binary_search(kept_, strike)) continue;
    sums[strike] += scale * share;
    add_derivatives(spline_.mix_at(log_strikes_[strike]), -scale * share, sums);
  }
}

Spline::Mix StrikeCurve::outward_mix(bool is_above) const {
  if (is_above) return spline_.slope_at(kept_.size() - 1);
  const Spline::Mix inward = spline_.slope_at(0);
  return {0, -inward.value, -inward.next_value, -inward.bend, -inward.next_bend};
}

void StrikeCurve::add_derivatives(const Spline::Mix& mix, double scale, std::span<double> sums) const {
  const std::vector<double> by_knot = spline_.derivatives(mix);
  for (std::size_t knot = 0; knot < kept_.size(); ++knot) sums[kept_[knot]] += scale * by_knot[knot];
}

}  // namespace furrow::jobs::price
