#include "price/market/ripples.hpp"

#include "price/market/banded.hpp"
#include "price/market/mesh.hpp"

namespace furrow::jobs::price {
namespace {

// In deviations. Smoothing halves a ripple whose wavelength is 2π times its length, and all but spares one of
// twice that. Short ripples always go. Long ones go as far as they swing the density by more than a share of
// itself, and as rounding can explain them.
constexpr double short_ripples = 0.05;
constexpr double long_ripples = 0.12;
constexpr double most_density_swing = 0.15;

/// Whittaker's smoothing of one maturity's total variances, with a cost on their third derivative.
std::vector<double> smoothed_variances(const std::vector<double>& knots, std::vector<double> variances,
                                       double deviations) {
  constexpr double most_spans = 10;  // Keeps the equations solvable for strikes that all but coincide.
  const std::size_t count = knots.size();
  BandedSquares<4> squares(count);
  for (std::size_t at = 0; at < count; ++at) {
    squares.add((knots[lesser(at + 1, count - 1)] - knots[at == 0 ? 0 : at - 1]) / 2, 0, at, std::array{1.0});
    if (at + 3 >= count) continue;
    const double span = knots[at + 3] - knots[at];
    const double length =
        lesser(deviations * sqrt((variances[at + 1] + variances[at + 2]) / 2), most_spans * span);
    std::array<double, 4> factors{};
    double third = 0;
    for (std::size_t own = 0; own < 4; ++own) {
      factors[own] = 6;
      for (std::size_t step = 1; step < 4; ++step)
        factors[own] *= length / (knots[at + own] - knots[at + (own + step) % 4]);
      third += factors[own] * variances[at + own];
    }
    squares.add(span / 3, third, at, factors);
  }
  const std::vector<double> changes = std::move(squares).solve();
  for (std::size_t at = 0; at < count; ++at)
    variances[at] = greater(variances[at] + changes[at], variances[at] / 4);
  return variances;
}

double density_at_knot(const Spline& spline, std::size_t knot, double log_forward) {
  const SmileShape shape{spline.values()[knot], spline.of(spline.slope_at(knot)),
                         spline.of({.knot = knot, .bend = 1})};
  return shape.density(spline.knots()[knot] - log_forward);
}

/// About 1 while the sizes are under 1, and 1 over the largest few of them after that.
double share_within_one(const std::vector<double>& sizes) {
  double sum = 0;
  for (const double size : sizes) sum += size * size * size * size;
  return 1 / sqrt(sqrt(1 + sum / static_cast<double>(sizes.size())));
}

void remove_ripples(std::span<VolQuote> quotes, const std::vector<double>& knots, double log_forward) {
  constexpr double small_density = 0.1;
  const double time = quotes.front().maturity;
  std::vector<double> variances;
  for (const VolQuote& quote : quotes) variances.push_back(quote.vol * quote.vol * time);
  const std::vector<double> near = smoothed_variances(knots, variances, short_ripples);
  const std::vector<double> smooth = smoothed_variances(knots, variances, long_ripples);
  const Spline near_spline(knots, near);
  const Spline smooth_spline(knots, smooth);
  std::vector<double> swings;
  std::vector<double> roundings;
  for (std::size_t at = 1; at + 1 < quotes.size(); ++at) {
    const double density = density_at_knot(smooth_spline, at, log_forward);
    swings.push_back((density_at_knot(near_spline, at, log_forward) - density) /
                     (most_density_swing * greater(density, small_density)));
    roundings.push_back((near[at] - smooth[at]) / (2 * quotes[at].vol * time * quote_rounding));
  }
  const double share = (1 - share_within_one(swings)) * share_within_one(roundings);
  for (std::size_t at = 0; at < quotes.size(); ++at)
    quotes[at].vol = sqrt((near[at] + share * (smooth[at] - near[at])) / time);
}

}  // namespace

Smiles smiles_without_ripples(const Outlook& outlook) {
  std::vector<VolQuote> quotes = outlook.asset().surface->quotes(outlook.bump());
  const Smiles rough(quotes);
  for (std::size_t smile = 0; smile < rough.size(); ++smile) {
    const std::vector<double>& knots = rough.log_strikes(smile);
    if (knots.size() > 3)
      remove_ripples(rough.part_of(quotes, smile), knots, log(outlook.forward(rough.maturity(smile))));
  }
  return Smiles(quotes);
}

}  // namespace furrow::jobs::price
