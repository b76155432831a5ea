#include "price/models/heston.hpp"

#include <boost/math/quadrature/gauss.hpp>

#include "price/models/complex.hpp"

namespace furrow::jobs::price {
namespace {

/// The scheme divides by xi. Below this the variance is taken to follow its mean.
constexpr double least_xi = 1e-5;

/// The integral of e^(-kappa t) from 0 to `years`.
double decayed_years(double kappa, double years) {
  const double x = kappa * years;
  return x < 1e-4 ? years * (1 - x / 2 * (1 - x / 3)) : (1 - exp(-x)) / kappa;
}

double mean_total_variance(const Heston& model, const Terms& terms) {
  const double early = decayed_years(model.kappa, terms.maturity);
  return terms.vol * terms.vol * early + model.theta * greater(0.0, terms.maturity - early);
}

/// Whether the final price's moment of this order is infinite (Andersen and Piterbarg, 2007).
bool moment_explodes(const Heston& model, double order, double maturity) {
  const double slope = model.rho * model.xi * order - model.kappa;
  const double discriminant = slope * slope - model.xi * model.xi * order * (order - 1);
  if (model.xi == 0 || (discriminant >= 0 && slope < 0)) return false;
  const double root = sqrt(std::fabs(discriminant)) + 1e-9;
  return maturity * root >= (discriminant < 0
                                 ? 2 * angle_of({slope, root})
                                 : log_of_moderate((slope + root) / greater(slope - root, tiny)));
}

/// The characteristic function of log(price / forward) at u - i/2, in the form whose logarithm has no jumps.
Complex characteristic(const Heston& model, const Terms& terms, double u) {
  const double xi_squared = model.xi * model.xi;
  const Complex one{1};
  const Complex beta{model.kappa - model.rho * model.xi / 2, -model.rho * model.xi * u};
  const Complex root = root_of(beta * beta + Complex{xi_squared * (u * u + 0.25)});
  const Complex limit = Complex{-(u * u + 0.25)} / (beta + root);
  const Complex ratio = xi_squared * limit / (beta + root);
  const Complex decay = exp_of(-terms.maturity * root);
  const Complex from_mean =
      terms.maturity * limit - (2 / xi_squared) * log_of_one_plus(ratio * (one - decay) / (one - ratio));
  return exp_of(model.kappa * model.theta * from_mean +
                terms.vol * terms.vol * (limit * (one - decay) / (one - ratio * decay)));
}

}  // namespace

Heston Heston::read(const Row& row, Terms& terms) {
  constexpr double largest_variance = 25;
  terms.vol = sqrt(number_between(row, "heston_v0", 0, largest_variance));
  Heston model{plain_number(row, "heston_kappa", 0, 1000),
               number_between(row, "heston_theta", 0, largest_variance),
               number_between(row, "heston_xi", 0, 10), number_between(row, "heston_rho", -1, 1)};
  if (model.xi < least_xi) model.xi = model.rho = 0;
  return model;
}

ModelTraits Heston::traits(const Terms& terms) const {
  // Without a fourth moment a call's error bar cannot be trusted, and without a second it does not exist.
  const double deviation = sqrt(mean_total_variance(*this, terms));
  const double tail =
      moment_explodes(*this, 2, terms.maturity) ? 10 : (moment_explodes(*this, 4, terms.maturity) ? 3 : 0);
  // Steps must be short beside the time in which the variance can double or vanish, and beside its reversion.
  constexpr double most_steps_per_year = 256;
  const double mean_variance = deviation * deviation / greater(terms.maturity, tiny) + tiny;
  // A variance that falls to 0 and stays there leaves the price's density a peak. Its width is set by the
  // time that the fall takes, which steps must resolve six times over.
  const bool is_rough = 2 * kappa * theta < xi * xi;
  const double inflow = kappa * theta * terms.maturity;
  const double supply = terms.vol * terms.vol + inflow + tiny;
  const double falls_per_year = xi * xi * greater(terms.vol * terms.vol, inflow / 2) / (supply * supply);
  return {.deviation = deviation,
          .tail_deviation = greater(deviation, tail),
          .first_vol = sqrt(greater(terms.vol * terms.vol, mean_variance)),
          .steps_per_year = lesser(xi * xi / mean_variance / 2 + kappa + tiny, most_steps_per_year),
          .bias = std::fabs(rho) > largest_rho_for_greeks ? 1e-4 : 0,
          .is_rough = is_rough,
          .gamma_steps_per_year = is_rough ? lesser(6 * falls_per_year, 4 * most_steps_per_year) : 0};
}

/// Lewis's integrals (2001), of what the model adds to a lognormal with the same mean variance.
std::optional<Legs> Heston::legs(const Terms& terms) const {
  constexpr int most_panels = 2000;
  constexpr double least_unit = 1e-9;  // Below it, rounding leaves the integrals few digits.
  using Rule = boost::math::quadrature::gauss<double, 20>;
  const double variance = mean_total_variance(*this, terms);
  const double asset = asset_of(terms);
  const double cash = terms.strike * discount_of(terms);
  const Legs plain = lognormal_legs(terms, asset, sqrt(variance));
  if (xi == 0 || variance == 0 || cash == 0) return plain;

  const double moneyness = log_of_moderate(asset / cash);
  const double own_frequency =
      lesser((terms.vol * terms.vol + kappa * theta * terms.maturity) / xi, 10 * sqrt(variance));
  const double widest = 12 / (std::fabs(moneyness) + own_frequency + sqrt(variance));
  double capped = 0;  // The mean of min(price, strike)
  double above = 0;   // The chance of ending above the strike
  double start = 0;
  for (int panel = 0; panel < most_panels; ++panel) {
    const double half_width = lesser(greater(start, 0.5), widest) / 2;
    double largest = 0;
    for (std::size_t node = 0; node < 2 * Rule::abscissa().size(); ++node) {
      const double u = start + half_width * (1 + (node % 2 == 0 ? 1 : -1) * Rule::abscissa()[node / 2]);
      const Complex own = characteristic(*this, terms, u);
      const double lognormal = exp(-(u * u + 0.25) * variance / 2);
      const Complex added = half_width * Rule::weights()[node / 2] / pi *
                            (exp_of({0, u * moneyness}) * (own - Complex{lognormal}));
      capped += added.re / (u * u + 0.25);
      above += (added / Complex{0.5, u}).re;
      largest = greater(largest, own.size() + lognormal);
    }
    start += 2 * half_width;
    if (largest > 1e-12) continue;
    const double scale = terms.sign() * sqrt(asset * cash);
    const Legs legs{plain.asset + scale * (above - capped), plain.unit + scale * above / terms.strike};
    return legs.unit < least_unit ? std::nullopt : std::optional(legs);
  }
  return std::nullopt;
}

/// Riccati's equation, slope' = source + 2 damping slope + xi² slope² / 2, in exact steps.
Cumulant Heston::cumulant(const Terms& terms, double tilt, double years, const Cumulant& later) const {
  constexpr int parts = 3;
  const double step = years / parts;
  const double source = tilt * (tilt - 1) / 2;
  const double damping = (rho * xi * tilt - kappa) / 2;
  const double discriminant = (damping * damping - xi * xi * source / 2) * step * step;
  const double angle = sqrt(std::fabs(discriminant)) + 1e-5;
  if (discriminant < 0 && angle >= pi / 2) return {.total = INFINITY};
  const SinCos turn = sincos(angle);
  const double tangent =
      step / angle * (discriminant < 0 ? turn.sin / turn.cos : 2 / (1 + exp(-2 * angle)) - 1);

  double slope = later.slope;
  double mean_slope = 0;
  for (int part = 0; part < parts; ++part) {
    const double below = 1 - (damping + xi * xi * slope / 2) * tangent;
    if (!(below > 0)) return {.total = INFINITY};
    const double earlier = (slope + (source + damping * slope) * tangent) / below;
    mean_slope += (slope + earlier) / (2 * parts);
    slope = earlier;
  }
  const double constant =
      later.constant + years * (kappa * theta * mean_slope + tilt * (terms.rate - terms.dividend));
  return {constant, slope, constant + slope * terms.vol * terms.vol, xi * mean_slope};
}

}  // namespace furrow::jobs::price
