#include "price/market/spline.hpp"

#include <algorithm>

namespace furrow::jobs::price {

Spline::Spline(std::vector<double> knots, std::vector<double> values)
    : knots_(std::move(knots)),
      values_(std::move(values)),
      bends_(knots_.size()),
      inverse_pivots_(knots_.size()) {
  for (std::size_t knot = 1; knot + 1 < knots_.size(); ++knot) {
    const double before = gap(knot - 1);
    inverse_pivots_[knot] = 1 / ((before + gap(knot)) / 3 - before * before / 36 * inverse_pivots_[knot - 1]);
    bends_[knot] =
        (values_[knot + 1] - values_[knot]) / gap(knot) - (values_[knot] - values_[knot - 1]) / before;
  }
  solve(bends_);
}

void Spline::solve(std::vector<double>& jumps) const {
  const std::size_t last = knots_.size() - 1;
  jumps[0] = jumps[last] = 0;
  for (std::size_t knot = 1; knot < last; ++knot)
    jumps[knot] = (jumps[knot] - gap(knot - 1) / 6 * jumps[knot - 1]) * inverse_pivots_[knot];
  for (std::size_t knot = last; knot-- > 1;)
    jumps[knot] -= gap(knot) / 6 * inverse_pivots_[knot] * jumps[knot + 1];
}

Spline::Mix Spline::mix_at(double point) const {
  if (knots_.size() == 1) return {.value = 1};
  const auto next = std::upper_bound(knots_.begin() + 1, knots_.end() - 1, point);
  const auto knot = static_cast<std::size_t>(next - knots_.begin()) - 1;
  const double share = (point - knots_[knot]) / gap(knot);
  const double rest = 1 - share;
  const double sag = -share * rest * gap(knot) * gap(knot) * (1.0 / 6);
  return {knot, rest, share, sag * (1 + rest), sag * (1 + share)};
}

Spline::Mix Spline::slope_at(std::size_t knot) const {
  if (knots_.size() == 1) return {};
  const std::size_t first = std::min(knot, knots_.size() - 2);
  const double width = gap(first);
  if (knot == first) return {first, -1 / width, 1 / width, -width / 3, -width / 6};
  return {first, -1 / width, 1 / width, width / 6, width / 3};
}

double Spline::of(const Mix& mix) const {
  if (knots_.size() == 1) return mix.value * values_[0];
  return mix.value * values_[mix.knot] + mix.next_value * values_[mix.knot + 1] +
         mix.bend * bends_[mix.knot] + mix.next_bend * bends_[mix.knot + 1];
}

std::vector<double> Spline::derivatives(const Mix& mix) const {
  if (knots_.size() == 1) return {mix.value};
  std::vector<double> sums(knots_.size());  // By each jump in slope, at first.
  sums[mix.knot] = mix.bend;
  sums[mix.knot + 1] = mix.next_bend;
  solve(sums);
  double by_rise_before = 0;
  for (std::size_t knot = 0; knot < knots_.size(); ++knot) {
    const double by_rise = knot + 1 == knots_.size() ? 0 : (sums[knot] - sums[knot + 1]) / gap(knot);
    sums[knot] = by_rise_before - by_rise;
    by_rise_before = by_rise;
  }
  sums[mix.knot] += mix.value;
  sums[mix.knot + 1] += mix.next_value;
  return sums;
}

}  // namespace furrow::jobs::price
