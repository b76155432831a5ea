#include "price/greeks.hpp"

#include <algorithm>

namespace furrow::jobs::price {
namespace {

/// An input moves by multiples of `size`: both ways, or where only one way is open, that way.
struct Bump {
  double size;
  bool one_way = false;
};

struct Bumps {
  Bump spot;
  Bump vol;
  Bump time;
  Bump rate;
  double share;  ///< Of the distance over which the price changes much, for all but the spot.
};

/// A payoff that jumps needs wide bumps, or too few paths would cross the jump. Their bias is then far below
/// their noise.
Bumps bumps_of(const Plan& plan) {
  const Contract& contract = plan.contract;
  const double share = plan.product.is_smooth && plan.model.is_smooth ? 0.001 : 0.02;
  const double years = greater(contract.maturity, 1e-9);
  const double first_years = plan.schedule.first_years;
  const double deviation = std::clamp(plan.model.deviation, 1e-4, 0.4);
  const double until_fixing =
      plan.product.wall > 0 && contract.maturity > 0 ? 5 * sqrt(first_years / years) : 1;

  Bump spot{contract.spot * 0.05 * deviation * lesser(1.0, until_fixing)};
  if (std::fabs(contract.spot - plan.product.wall) <= 2.001 * spot.size)
    spot = {plan.product.side_of_wall * spot.size / 2, true};
  const double vol = share * greater(contract.vol, lesser(0.01, 0.01 / sqrt(years)) +
                                                       (plan.market.has_exact_steps ? 0 : 0.04));
  return {spot,
          {vol, contract.vol < vol},
          {lesser(share * years, first_years / 10)},
          {share * deviation / years},
          share};
}

/// The weights of a first or second derivative, in twelfths, at the input itself and at its multiples.
struct Stencil {
  std::vector<int> multiples;
  std::vector<std::int8_t> first;
  std::vector<std::int8_t> second{};
};

Stencil three_points(Bump bump) {
  return bump.one_way ? Stencil{{0, 1, 2}, {-18, 24, -6}} : Stencil{{0, -1, 1}, {0, -6, 6}};
}

Stencil five_points(Bump bump) {
  return bump.one_way ? Stencil{{0, 1, 2, 3, 4}, {-25, 48, -36, 16, -3}, {35, -104, 114, -56, 11}}
                      : Stencil{{0, -2, -1, 1, 2}, {0, 1, -8, 8, -1}, {-30, -1, 16, 16, -1}};
}

}  // namespace

std::size_t greek_scenario_count(const Contract& contract) { return contract.maturity == 0 ? 4 : 10; }

void add_greek_scenarios(const Plan& plan, std::vector<Scenario>& scenarios) {
  const Bumps bumps = bumps_of(plan);
  const std::size_t unmoved = scenarios.size() - 1;
  const auto add = [&](Output output, Bump bump, const Stencil& stencil, double Contract::*input) {
    for (std::size_t point = 0; point < stencil.multiples.size(); ++point) {
      const double change = stencil.multiples[point] * bump.size;
      Contract moved = plan.contract;
      if (input != nullptr) moved.*input += change;
      Scenario& scenario = point == 0
                               ? scenarios[unmoved]
                               : scenarios.emplace_back(plan.scenario(moved, input == nullptr ? change : 0));
      scenario.weights[output] = stencil.first[point];
      if (!stencil.second.empty()) scenario.weights[gamma_output] = stencil.second[point];
    }
  };
  add(delta_output, bumps.spot, five_points(bumps.spot), &Contract::spot);
  if (plan.contract.maturity == 0) return;
  add(vega_output, bumps.vol, three_points(bumps.vol), &Contract::vol);
  add(theta_output, bumps.time, three_points(bumps.time), nullptr);
  add(rho_output, bumps.rate, three_points(bumps.rate), &Contract::rate);
}

GreekScale greek_scale(const Plan& plan, int output) {
  const Bumps bumps = bumps_of(plan);
  const double spot = bumps.spot.size;
  constexpr double spot_bias = 1e-6;
  if (output == delta_output) return {1 / (12 * spot), spot_bias};
  if (output == gamma_output)
    return {1 / (12 * spot * spot), bumps.spot.one_way ? 30 * spot_bias : spot_bias};
  if (plan.contract.maturity == 0) return {0, 0};
  // Time passing shortens the option.
  const double size =
      output == vega_output ? bumps.vol.size : (output == theta_output ? -bumps.time.size : bumps.rate.size);
  return {1 / (12 * size), bumps.share * bumps.share / 6};
}

}  // namespace furrow::jobs::price
