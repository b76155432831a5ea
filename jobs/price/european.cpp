#include "price/european.hpp"

namespace furrow::jobs::price {
namespace {

/// A path pays rarely, or rarely fails to, past a normal of this size.
constexpr double rare_normal = 2;
/// Past this vol × √maturity a call is priced as a put on the cash, with the asset as its strike, which is
/// bounded.
constexpr double widest_call = 1;
/// The control's variance is then in paths too rare to draw.
constexpr double widest_control = 3;

/// The option that is simulated: the row's own, or by parity the other of call and put.
struct Form {
  double deviation;  ///< vol × √maturity
  bool is_call;
  bool is_swapped;
  double side;
  double log_strike;  ///< Over the median.

  Form(const Terms& terms, bool as_call)
      : deviation(terms.vol * sqrt(terms.maturity)),
        is_call(as_call),
        is_swapped(as_call && deviation > widest_call),
        side(as_call && !is_swapped ? 1 : -1),
        log_strike((is_swapped ? 1 : -1) *
                       (terms.above(terms.strike) + (terms.rate - terms.dividend) * terms.maturity) +
                   deviation * deviation / 2) {}

  static Form of(const Terms& terms) {
    const Form own(terms, terms.is_call);
    if (own.distance() > -rare_normal) return own;
    const Form other(terms, !terms.is_call);
    return other.distance() > own.distance() ? other : own;
  }

  /// A path pays if its normal times `side` is above this.
  [[nodiscard]] double distance() const { return side * log_strike / deviation; }
  [[nodiscard]] double least_energy() const {
    return distance() > rare_normal ? distance() * distance() / 2 : 0;
  }
  [[nodiscard]] bool has_control() const { return least_energy() == 0 && deviation <= widest_control; }

  [[nodiscard]] Array<double, 3> theta_weights(const Terms& terms) const {
    return {-side * (is_swapped ? terms.rate : terms.dividend),
            side * (is_swapped ? terms.dividend : terms.rate), side * deviation / (2 * terms.maturity)};
  }
  /// Keeps theta's series within a sum's bound.
  [[nodiscard]] double theta_scale(const Terms& terms) const { return 1 + deviation / terms.maturity; }
};

}  // namespace

bool is_plain_european(const Contract& contract) {
  // Within these, the chance of paying fits a double, and the slope a float.
  constexpr double least_deviation = 1e-7;
  constexpr double furthest_normal = 35;
  constexpr double furthest_log_strike = 60;
  if (!contract.product.is<European>() || !contract.model.is<BlackScholes>() || contract.strike == 0 ||
      contract.vol * sqrt(contract.maturity) < least_deviation)
    return false;
  const Form form = Form::of(contract);
  return form.distance() < furthest_normal && form.side * form.log_strike < furthest_log_strike;
}

EuropeanRow european_row(const Contract& contract, const Method& method) {
  const Form form = Form::of(contract);
  EuropeanRow row{
      .key = stream_key(method.seed, contract.id),
      .log2_deviation = form.deviation * log2_e,
      .slope = form.side * exp(-form.log_strike),
      .side = form.side,
      .least_energy = form.least_energy(),
      .control_slope = form.has_control() && method.control ? exp(-form.deviation * form.deviation / 2) : 0,
      .control_mean = form.has_control() && method.control ? 1.0 : 0,
      .theta_weights = form.theta_weights(contract),
      .is_swapped = form.is_swapped};
  for (double& weight : row.theta_weights.items) weight /= form.theta_scale(contract);
  return row;
}

Reading european_reading(const Terms& terms, const Method& method) {
  const Form form = Form::of(terms);
  const double energy = form.least_energy();
  const double chance = energy == 0 ? 1 : exp(-energy) / (method.sobol ? sqrt(2 * pi) : 1);
  // Twins are summed.
  const double unit =
      (form.is_swapped ? asset_of(terms) : terms.strike * discount_of(terms)) * chance / method.twins();
  const double sign = form.is_call ? 1 : -1;
  const double density = form.side * unit;
  const double parity = form.is_call == terms.is_call ? 0 : terms.sign();
  // Where even the other option nearly always pays, a path that does not is a jump that few meet.
  const bool always_pays = form.distance() < -rare_normal;
  const EuropeanBook format{};
  return {.sum = format.sum,
          .sum_of_squares = format.sum_of_squares,
          .factors = {unit / 2, 0, sign * unit, density / form.deviation, density * sqrt(terms.maturity),
                      unit * form.theta_scale(terms), sign * unit * terms.maturity},
          .sure = {parity, -parity * terms.strike},
          .path_sizes = {always_pays ? 2 : 2 * lesser(form.deviation, 1.0), 0, 1, 1, 1, 1, 1},
          .jumps = {always_pays ? 2.0 : 0, 0, 1, always_pays ? 1.0 : 0, always_pays ? 1.0 : 0, 0, 1},
          .jump_chance = 1,
          .resolution = method.single_precision && method.is_plain() ? 0x1p-21 : 0x1p-48,
          .pair_repulsion = method.sobol || energy == 0 ? 0 : 1 - chance,
          .control_tail_deviation = form.deviation,
          .has_control = method.control && form.has_control()};
}

}  // namespace furrow::jobs::price
