#include "price/market/smiles.hpp"

#include <algorithm>

#include "furrow/math.hpp"

namespace furrow::jobs::price {
namespace {

/// A wing's lag, as a share of the variance that a flat vol would have added since the smile before.
constexpr double wing_lag = 1.0 / 3;
/// Strikes that differ in their last digits may have one logarithm.
constexpr double least_log_strike_gap = 1e-9;

}  // namespace

/// The variance is start + distance (final_slope - (final_slope - slope) fading).
struct Smiles::OnWing {
  bool is_above;
  const Wing& wing;
  std::size_t knot;
  double start;
  double distance;
  double lags;  ///< How far the first slope would have fallen behind by now, in the smile's lags.
  double fading;

  OnWing(const Smile& smile, double log_strike)
      : is_above(log_strike > smile.curve.log_strikes().back()),
        wing(smile.wings[is_above ? 1 : 0]),
        knot(is_above ? smile.curve.log_strikes().size() - 1 : 0),
        start(smile.curve.variances()[knot]),
        distance(::fabs(log_strike - smile.curve.log_strikes()[knot])),
        lags(distance * (wing.final_slope - wing.slope) / (smile.lag * start)),
        fading(1 / sqrt(1 + lags * lags)) {}

  static bool holds(const Smile& smile, double log_strike) {
    return log_strike < smile.curve.log_strikes().front() || log_strike > smile.curve.log_strikes().back();
  }
};

Smiles::Smiles(std::span<const VolQuote> quotes) {
  for (std::size_t first = 0, next = 0; first < quotes.size(); first = next) {
    const double time = quotes[first].maturity;
    std::vector<double> knots;
    std::vector<double> variances;
    for (; next < quotes.size() && quotes[next].maturity == time; ++next) {
      const double least = knots.empty() ? -HUGE_VAL : knots.back() + least_log_strike_gap;
      knots.push_back(greater(log(quotes[next].strike), least));
      variances.push_back(quotes[next].vol * quotes[next].vol * time);
    }
    const double before = smiles_.empty() ? 0 : smiles_.back().maturity;
    Smile smile{time, first, StrikeCurve(std::move(knots), std::move(variances)),
                wing_lag * (1 - before / time)};
    for (std::size_t side = 0; side < 2; ++side) {
      Wing wing = smiles_.empty() ? Wing{} : smiles_.back().wings[side];
      wing.slope = smile.curve.outward_slope(side == 1);
      smile.wings[side] = wing.slope > wing.final_slope ? Wing{wing.slope, wing.slope, size()} : wing;
    }
    smiles_.push_back(std::move(smile));
  }
}

Smiles::Blend Smiles::blend_at(double time) const {
  const auto next = static_cast<std::size_t>(std::ranges::lower_bound(smiles_, time, {}, &Smile::maturity) -
                                             smiles_.begin());
  const std::size_t nearest = lesser(next, size() - 1);
  if (next == 0 || next == size() || time == maturity(next))
    return {{nearest, nearest}, {time / maturity(nearest), 0}};
  const double share = (time - maturity(next - 1)) / (maturity(next) - maturity(next - 1));
  return {{next - 1, next}, {1 - share, share}};
}

double Smiles::variance(std::size_t smile, double log_strike) const {
  const Smile& own = smiles_[smile];
  if (!OnWing::holds(own, log_strike)) return own.curve.variance(log_strike);
  const OnWing at(own, log_strike);
  return at.start + at.distance * (at.wing.final_slope - (at.wing.final_slope - at.wing.slope) * at.fading);
}

void Smiles::add_derivatives(std::size_t smile, double log_strike, double scale,
                             std::span<double> sums) const {
  const Smile& own = smiles_[smile];
  if (!OnWing::holds(own, log_strike))
    return own.curve.add_variance_derivatives(log_strike, scale, part_of(sums, smile));
  const OnWing at(own, log_strike);
  const auto add_slope = [&](std::size_t whose, double by_slope) {
    smiles_[whose].curve.add_slope_derivatives(at.is_above, scale * by_slope, part_of(sums, whose));
  };
  const double cube = at.fading * at.fading * at.fading;
  sums[own.first_quote + at.knot] += scale * (1 - own.lag * at.lags * at.lags * at.lags * cube);
  add_slope(smile, at.distance * cube);
  if (at.wing.final_slope > 0 && at.lags > 0) add_slope(at.wing.steepest, at.distance * (1 - cube));
}

}  // namespace furrow::jobs::price
