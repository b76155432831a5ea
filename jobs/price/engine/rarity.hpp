// Tilts the paths of a rare payoff towards its goal, by Esscher's transform at the saddle point.
#pragma once

#include <span>

#include "price/kinds.hpp"

namespace furrow::jobs::price {

struct Rarity {
  /// A goal is rare from here, which is two deviations of a normal.
  static constexpr double least = 2;
  /// Or from one deviation, where steps cost too much to spend on paths that pay nothing.
  static constexpr double least_if_dear = 0.5;
  /// Past this, no sum of money could make the payoff count, and its weights could leave a sum's range.
  static constexpr double most = 100;

  double size = 0;  ///< The goal's chance is below e^-size, by Chernoff's bound.
  double tilt = 0;
  double later_tilt = 0;  ///< Once a path has touched the goal's level.
};

/// Quick, and false for most rows.
bool may_be_rare(const Terms& terms, const Goal& goal, const Market& market);

struct Dynamics {
  const Terms& terms;
  const AnyModel& model;
  /// For a dated row, the carry and the vol in each span. Its spans have their shares of the tilt already.
  std::function<const Terms&(const Span&)> terms_in{};
};

/// Also sets the spans' shares of the tilt.
Rarity rarity_of(const Dynamics& dynamics, const Goal& goal, std::span<Span> spans);

}  // namespace furrow::jobs::price
