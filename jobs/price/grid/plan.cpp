#include "price/grid/plan.hpp"

namespace furrow::jobs::price::grid {
namespace {

/// A price that hardly moves still needs nodes far enough apart for their differences to have digits.
constexpr double least_deviation = 1e-4;
/// A price that a dividend may wipe out has nodes down to this share of the spot.
constexpr double lowest_share = 0.002;
/// A leg takes a grid of its own if the next one's is this many times too wide for it.
constexpr double most_spare_width = 4;
/// At level 0, a bump moves the deviation by this share, or the forward by this share of the deviation.
constexpr double bump_share = 0.06;

Leg leg_of(bool is_call, double end, double drop, double rate, double drift, double vol) {
  return {end, drop, is_call ? rate - drift : rate, is_call ? -drift : drift, vol * vol};
}

/// Appends a leg for each knot and for the maturity, and one of no length for a dividend at maturity.
void add_legs(const Contract& contract, const Setting& setting, const std::vector<double>& knots, Bump bump,
              std::vector<Leg>& legs) {
  const Outlook outlook(setting, 0, bump);
  const Asset& asset = outlook.asset();
  std::size_t next_cash = 0;
  const auto add = [&](double start, double end) {
    double drop = 0;
    for (; next_cash < asset.cash.size() && asset.cash[next_cash].time <= start; ++next_cash)
      drop += outlook.cash(next_cash) / asset.spot;
    const double vol = outlook.vol_at(start);
    const double drift = outlook.carry_at(start) - (setting.is_quanto ? asset.fx_covariance * vol : 0);
    legs.push_back(leg_of(contract.is_call, end, drop, outlook.rate_at(start), drift, vol));
  };
  for (std::size_t place = 0; place <= knots.size(); ++place)
    add(place == 0 ? 0 : knots[place - 1], place < knots.size() ? knots[place] : contract.maturity);
  const bool is_exercised_before = contract.is_call && contract.exercises == Terms::american;
  if (next_cash < asset.cash.size() && asset.cash[next_cash].time <= contract.maturity &&
      !is_exercised_before)
    add(contract.maturity, contract.maturity);
}

/// Gives each leg the grid that holds the lowest and the highest likely path at its end. Returns y's
/// deviation.
double cover_paths(std::span<Leg> legs, bool is_call) {
  const double side = is_call ? -1 : 1;
  const double spot = greater(1 - legs[0].drop, least_spot);
  double low = 0;  // Both are logarithms of the price.
  double high = 0;
  double variance = 0;
  double deviation = 0;
  double start = 0;
  for (Leg& leg : legs) {
    if (leg.drop > 0 && &leg != legs.data()) {
      const auto after_drop = [&](double level, double least_left) {
        return level + log(greater(1 - leg.drop / spot * exp(-level), least_left));
      };
      high = after_drop(high, lowest_share * lowest_share);
      low = greater(after_drop(low, tiny), lesser(low, log(lowest_share) + lesser(high, 0.0)));
    }
    variance += leg.variance * (leg.end - start);
    const double later = greater(sqrt(variance), least_deviation);
    const double spread = least_reach * (later - std::exchange(deviation, later));
    leg.middle = static_cast<float>(side * (low + high) / 2);
    leg.reach = static_cast<float>(greater((high - low) / 2 + spread, least_reach * least_deviation));
    const double moved = side * leg.drift() * (leg.end - std::exchange(start, leg.end));
    low += moved - spread;
    high += moved + spread;
  }
  return deviation;
}

/// A narrower grid takes shorter steps, and a new one an interpolation, so legs share what they can.
void share_grids(std::span<Leg> legs) {
  for (std::size_t place = legs.size() - 1; place > 0; --place) {
    Leg& leg = legs[place];
    Leg& before = legs[place - 1];
    if (before.reach > leg.reach || before.reach * most_spare_width < leg.reach) continue;
    before.reach = leg.reach;
    if (leg.drop == 0) leg.reach = 0;
  }
}

/// At level 0. `deviation` is y's, at maturity.
double size_of(const Bump& bump, const Setting& setting, double maturity, double deviation) {
  const Asset& asset = setting.assets[0];
  const auto point = static_cast<std::size_t>(bump.point);
  const double years = greater(maturity, tiny);
  if (bump.what == Bump::vol) return bump_share * deviation / sqrt(years);
  const double move = rate_bump_share * bump_share * lesser(deviation, 1.0);
  if (bump.what == Bump::cash)
    return lesser(move * asset.spot, point < asset.cash.size() ? asset.cash[point].value / 2 : HUGE_VAL);
  // A point of a curve moves the forward most at its own time.
  const std::vector<Point>& points = (bump.what == Bump::rate ? setting.rate : asset.dividend).points;
  const bool is_early = point < points.size() - 1 && points[point].time > 0 && points[point].time < years;
  return move / (is_early ? points[point].time : years);
}

/// Appends what the bump does to the row's legs, and returns its size, which may have had to shrink.
float add_changes(const Contract& contract, const Setting& setting, const std::vector<double>& knots,
                  const GridRow& row, const Bump& bump, std::vector<Leg>& legs) {
  // The legs are linear in a bump, but for a variance, which is a parabola.
  constexpr double trial_share = 1e-3;
  const std::size_t first = legs.size();
  add_legs(contract, setting, knots, bump.by(trial_share * bump.size), legs);
  add_legs(contract, setting, knots, bump.by(-trial_share * bump.size), legs);
  const std::span<Leg> changes(&legs[first], row.legs);
  // A point of a vol curve may move the variance between two near points by far more than its own.
  constexpr double most_variance_change = 0.5;
  double kept = 1;
  for (std::size_t place = 0; place < row.legs; ++place) {
    const double variance = legs[row.first_leg + place].variance;
    const double change =
        std::fabs(changes[place].variance - legs[first + row.legs + place].variance) / (2 * trial_share);
    if (variance > 0 && change * kept > most_variance_change * variance)
      kept = greater(most_variance_change * variance / change, trial_share);
  }
  for (std::size_t place = 0; place < row.legs; ++place) {
    for (double Leg::*figure : {&Leg::drop, &Leg::discount, &Leg::growth, &Leg::variance}) {
      double& change = changes[place].*figure;
      change = (change - legs[first + row.legs + place].*figure) * (kept / (2 * trial_share));
    }
  }
  legs.resize(first + row.legs);
  return static_cast<float>(kept * bump.size);
}

}  // namespace

GridRow plan_grid(const Case& own, bool greeks, std::vector<Leg>& legs) {
  const Contract& contract = *own.contract;
  const Pass& pass = own.pass;
  int figures = pass.purpose == Pass::risk ? yield_figure : 1;
  if (greeks && pass.purpose == Pass::price) figures = all_figures;
  GridRow row{.strike = contract.strike / full_spot(contract),
              .first_leg = legs.size(),
              .exercises = contract.exercises,
              .is_call = contract.is_call,
              .figures = static_cast<std::uint8_t>(figures)};

  // Most rows need no setting, which takes longer to make than all the rest of a plan.
  const std::shared_ptr<const Setting> setting =
      contract.setting || figures > 1 ? setting_of(contract) : nullptr;
  const std::vector<double> knots =
      contract.setting ? knots_of(*setting, contract.maturity) : std::vector<double>{};
  if (setting) {
    add_legs(contract, *setting, knots, {}, legs);
  } else {
    legs.push_back(leg_of(contract.is_call, contract.maturity, 0, contract.rate,
                          contract.rate - contract.dividend, contract.vol));
  }
  row.legs = static_cast<u32>(legs.size() - row.first_leg);
  const double deviation = cover_paths(std::span(legs).subspan(row.first_leg), row.is_call);
  share_grids(std::span(legs).subspan(row.first_leg));

  const Array<Bump, most_bumps> bumps{pass.vol, pass.rate, {Bump::dividend}};
  for (int bump = 0; bump < lesser(figures - 1, most_bumps); ++bump) {
    const Bump sized = bumps[bump].by(size_of(bumps[bump], *setting, contract.maturity, deviation));
    const float size = add_changes(contract, *setting, knots, row, sized, legs);
    row.bump_sizes[bump] = bumps[bump].what == Bump::none || contract.maturity == 0 ? 0 : size;
  }
  return row;
}

}  // namespace furrow::jobs::price::grid
