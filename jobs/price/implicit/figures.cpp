#include "price/implicit/figures.hpp"

#include "price/grid/common.hpp"

namespace furrow::jobs::price::implicit {
namespace {

/// What rounding leaves in a value, over the spot or the strike.
constexpr double rounding = 1e-13;
/// The most that the edges of a grid cost, over the spot. Finer grids have the same ones.
constexpr double truncation = 1e-8;

double size_of(const Contract& contract) { return greater(contract.spot, contract.strike); }

/// What exercise pays today, where it may be had: an American's on either side of a dividend.
double pays_now(const Contract& contract) {
  if (contract.exercises != Terms::american && contract.maturity > 0) return 0;
  const bool is_before = contract.exercises == Terms::american && contract.is_call;
  const double spot = is_before ? grid::full_spot(contract) : greater(contract.spot, 0.0);
  return greater(contract.sign() * (spot - contract.strike), 0.0);
}

/// Where a Bermudan's dates outnumber the steps, finer grids do not show the steps' error. It is a part of
/// what waiting for the next date costs.
double error_between_dates(const Contract& contract, const Mesh& mesh, int fineness) {
  if (contract.exercises == Terms::american) return 0;
  const double gap = contract.maturity / contract.exercises;
  if (mesh.steps_per_root_year * sqrt(gap) >= Mesh::least_whole_steps) return 0;
  constexpr double part = 0.05;
  const double steps = mesh.steps_over(sqrt(gap), fineness, true);
  const double flow =
      std::fabs(contract.rate) * contract.strike + std::fabs(contract.dividend) * contract.spot;
  return part * flow * gap / steps;
}

/// A part of the error is of a lower order, which the moves between levels understate: an American's, from
/// splitting its exercise between the axes, and that of a ridge of paths where the price has next to no noise
/// of its own.
double doubt_of(const Problem& problem) {
  const bool is_split = problem.is_american() && problem.mesh.variance_cells > 0;
  const bool has_sharp_ridge = problem.mesh.first_lean != 0 && std::fabs(problem.heston.rho) > 0.95;
  return is_split || has_sharp_ridge ? 2 : 1;
}

Measured widened_by(const Measured& figure, double error) { return figure.plus({0, error}); }

}  // namespace

Findings::Findings(std::span<const Problem> problems, u32 room, const u64* tally)
    : problems_(problems), tally_(tally) {
  for (; levels_ < room; ++levels_) {
    for (std::size_t problem = 0; problem < problems.size(); ++problem) {
      if (at(levels_, problem).steps == 0) return;
    }
  }
}

Finding Findings::at(u32 level, std::size_t problem) const {
  Finding found{};
  std::memcpy(&found, tally_ + (level * problems_.size() + problem) * finding_words, sizeof found);
  return found;
}

/// Richardson's extrapolation from the finest grid and the one with half its cells. The error is how far that
/// is from the two extrapolations before it. Those may agree by chance, so it is also a share of the
/// extrapolation.
Measured Findings::limit_of(const std::function<double(u32 level)>& figure) const {
  constexpr double of_last_move = 1.2;
  constexpr double of_two_moves = 0.5;
  constexpr double of_extrapolation = 0.2;
  const auto extrapolated = [&](u32 level) {
    return figure(level) + (figure(level) - figure(level - 2)) / 3;
  };
  const u32 finest = levels_ - 1;
  const double value = extrapolated(finest);
  return {value,
          doubt_of(problems_[0]) * std::max({of_last_move * std::fabs(value - extrapolated(finest - 1)),
                                             of_two_moves * std::fabs(value - extrapolated(finest - 2)),
                                             of_extrapolation * std::fabs(value - figure(finest))})};
}

double Findings::cell() const {
  const Mesh& mesh = problems_[0].mesh;
  return mesh.column_width * mesh.column_pace / fineness_of(levels_ - 1);
}

/// A grid can place a boundary of exercise only to half a cell, and all its levels may err alike. That counts
/// in full where the boundary is within so many cells of the spot, and by the inverse square beyond.
double Findings::nearness(double cells) const {
  const double distance = at(levels_ - 1).boundary_distance;
  return distance == 0 ? 0 : lesser(cells * cells / (distance * distance), 1.0);
}

/// If it is not exercised today.
Measured Findings::held_price(const Contract& contract) const {
  const double at_boundary = nearness(4) * at(levels_ - 1).boundary_curvature * cell() * cell() / 16;
  return widened_by(limit_of([&](u32 level) { return at(level).value; }),
                    at_boundary + error_between_dates(contract, problems_[0].mesh, fineness_of(levels_ - 1)) +
                        truncation * greater(contract.spot, 0.0) + rounding * size_of(contract));
}

Measured Findings::price(const Contract& contract) const {
  if (contract.maturity == 0) return {pays_now(contract), 0};
  const Measured held = held_price(contract);
  return {greater(pays_now(contract), held.value), held.std_error};
}

Measured Findings::slope_by(const Contract& contract, const Bump& bump, std::size_t problem) const {
  // A bump to one side also takes in a little of the curvature, or much of it if there is hardly any vol.
  const double bias = problems_[0].mesh.usual_vol > 100 * bump.size || bump.what != Bump::vol ? 3e-4 : 0.5;
  const Measured slope =
      limit_of([&](u32 level) { return (at(level, problem).value - at(level).value) / bump.size; });
  const Finding finest = at(levels_ - 1);
  const double at_boundary =
      nearness(6) * std::fabs(at(levels_ - 1, problem).slope - finest.slope) * cell() / 2;
  const double unsure = 10 * rounding * size_of(contract) * (1 + contract.maturity) + at_boundary;
  return widened_by(slope, bias * std::fabs(slope.value) + unsure / bump.size);
}

/// Local vols move with the spot, since the quotes stay at their strikes. `up` and the next problem show how.
Findings::BySpot Findings::by_spot(std::size_t up, double move) const {
  const std::size_t down = up == 0 ? 0 : up + 1;
  return {limit_of([&](u32 level) {
            return at(level).slope + (at(level, up).value - at(level, down).value) / (2 * move);
          }),
          limit_of([&](u32 level) {
            const double bend =
                (at(level, up).value - at(level).value) + (at(level, down).value - at(level).value);
            return at(level).curvature + (at(level, up).slope - at(level, down).slope) / move +
                   bend / (move * move);
          })};
}

/// The wider pair of bumps shows the error of the narrower.
Findings::BySpot Findings::by_spot(std::span<const Bump> bumps) const {
  const auto up = static_cast<std::size_t>(std::ranges::find(bumps, Bump::spot, &Bump::what) - bumps.begin());
  if (up == bumps.size()) return by_spot(0, 1);
  const BySpot narrow = by_spot(up, bumps[up].size);
  const BySpot wide = by_spot(up + 2, bumps[up + 2].size);
  return {widened_by(narrow.slope, std::fabs(narrow.slope.value - wide.slope.value)),
          widened_by(narrow.curvature, std::fabs(narrow.curvature.value - wide.curvature.value))};
}

void Findings::add_spot_greeks(const Contract& contract, std::span<const Bump> bumps, Greeks& greeks) const {
  const auto [slope, curvature] = by_spot(bumps);
  const double jump = nearness(1.5) * at(levels_ - 1).boundary_curvature;
  const double slope_noise = rounding * size_of(contract) / cell();
  const double per_spot = contract.spot > 0 ? 1 / contract.spot : 0;
  greeks.assets[0].delta = widened_by(slope, jump * cell() / 4 + slope_noise).times(per_spot);
  greeks.assets[0].gamma = widened_by(curvature, jump / 2 + slope_noise / cell()).times(per_spot * per_spot);
  const double variance = problems_[0].mesh.usual_vol * problems_[0].mesh.usual_vol;
  const double carried = std::fabs(contract.rate - contract.dividend) * (slope.std_error + slope_noise);
  greeks.theta = widened_by(limit_of([&](u32 level) { return at(level).theta; }),
                            variance * (jump / 16 + slope_noise / cell()) + carried);
}

Greeks Findings::greeks(const Contract& contract, std::span<const Bump> bumps) const {
  constexpr Measured none{0, 0};
  const Measured held = held_price(contract);
  Greeks greeks{.assets = {{none, none, none, none}}, .theta = none, .rho = none};
  Greeks::OfAsset& own = greeks.assets[0];
  if (contract.maturity == 0 || pays_now(contract) > held.value + held.std_error) {
    own.delta.value = pays_now(contract) > 0 ? contract.sign() : 0;
    return greeks;
  }
  add_spot_greeks(contract, bumps, greeks);
  own.vega = own.dividend = greeks.rho = {};
  for (std::size_t problem = 1; problem < bumps.size() && bumps[problem].what != Bump::spot; ++problem) {
    const Bump::What what = bumps[problem].what;
    (what == Bump::vol    ? own.vega
     : what == Bump::rate ? greeks.rho
                          : own.dividend) = slope_by(contract, bumps[problem], problem);
  }
  return greeks;
}

}  // namespace furrow::jobs::price::implicit
