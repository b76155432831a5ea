// What any product provides.
//
// A product is a struct of its terms, which derives from Product. Its `plan` chooses a payoff for the engine,
// and describes it in a Course. A payoff is a struct too, with its state along the paths in `Paths`. It is
// written in the arithmetic of engine/number.hpp, and takes its kinks and jumps through a blur, so it has no
// code for Greeks.
#pragma once

#include <functional>
#include <optional>

#include "price/models/black_scholes.hpp"

namespace furrow::jobs::price {

/// A part of the price that needs no paths.
struct Sure {
  double assets = 0;  ///< At maturity.
  double cash = 0;    ///< At maturity.
  double cash_today = 0;
};

/// What a path must do to pay anything but the pivot, in logarithms over the spot. If that is rare, the paths
/// are tilted.
struct Goal {
  enum Kind { none, ends_past, averages_past, touches, touches_and_returns };

  Kind kind = none;
  double side = 0;  ///< 1: the level is to be passed upwards.
  double level = 0;
  double return_level = 0;
};

struct Course {
  enum Watching { at_maturity, on_dates, at_each_step, through_bridges };

  Watching watching = at_maturity;
  Sure sure{};
  double pivot = 0;  ///< A payoff near those of most paths.
  Goal goal{};
  double control_mean = 0;  ///< In money at maturity, as payoffs are. Only where Market::wants_control.

  bool is_bounded = true;       ///< Whether the payoff has a limit, however high the price goes.
  bool is_below_price = false;  ///< Whether it never pays more than the final price.
  bool is_settled = false;      ///< Whether all paths pay the same.
  bool is_linear = false;       ///< In the spot.
  double largest_amount = 0;    ///< In its terms.
  /// A path that takes the price across `jump_level` gains or loses about `jump`.
  double jump = 0;
  double jump_level = 0;
  /// For bridges: the growth, up or down, at which a path first changes the payoff's state.
  double room = 0;
};

/// What a product may ask about its model and the method.
struct Market {
  ModelTraits model;
  bool is_black_scholes;
  std::function<std::optional<Legs>()> legs;
  bool wants_control = false;
  bool avoids_calls = false;  ///< Their variance lies in paths too rare to draw.
  /// Whether the Terms only sketch the row, whose Setting has the price's way and the dates.
  bool is_dated = false;
  bool fixes_at_maturity = true;  ///< If it has fixings.
};

struct Product {
  static constexpr bool watches_path = false;
  static constexpr bool needs_strike = true;
  /// Whether it may have several. It then goes to jobs/price/assets, and has no `plan` and no `closed_form`.
  static constexpr bool has_assets = false;
  /// All that it reads, other than the columns of every row. A row with any other term is refused.
  static std::vector<std::string> columns() { return {}; }
  /// What a book's hash takes of it.
  [[nodiscard]] static std::array<double, 4> numbers() { return {}; }
};

inline double forward_of(const Terms& terms) {
  return terms.spot * exp((terms.rate - terms.dividend) * terms.maturity);
}

/// The defaults for a payoff's Paths.
struct PayoffPaths {
  /// Sees the growth on a date, with the years to maturity at the last date and at this one.
  template <class Growth, class Years, class Blur>
  FURROW_BATCHED void watch(const Growth& /*growth*/, const Years& /*left_before*/, const Years& /*left*/,
                            const Blur& /*blur*/) {}

  // A dated row's legs need not end on dates. Its payoff sees each leg's end, then any cash dividend, and
  // then any fixing, at which no years have passed.

  template <class Growth, class Years, class Blur>
  FURROW_BATCHED void age(const Growth& /*growth*/, const Years& /*left_before*/, const Years& /*left*/,
                          const Blur& /*blur*/) {}

  /// `drop` has just been added to the growth.
  template <class Growth, class Blur>
  FURROW_BATCHED void see_drop(const Growth& /*growth*/, const Batch& /*drop*/, const Blur& /*blur*/) {}

  /// The share of the path's value that has yet to touch its goal's level. To be without that touch divides a
  /// value by e^(`steepness` × the distance to the level).
  [[nodiscard]] FURROW_BATCHED static double pending(const Batch& /*growth*/, double /*steepness*/) {
    return 1;
  }
};

}  // namespace furrow::jobs::price
