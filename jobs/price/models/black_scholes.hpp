// Geometric Brownian motion. This file also shows what any model provides.
#pragma once

#include <array>
#include <optional>

#include "price/cells.hpp"
#include "price/engine/move.hpp"
#include "price/lognormal.hpp"

namespace furrow::jobs::price {

/// What the planning of a row needs to know of its model.
struct ModelTraits {
  double deviation;                 ///< Of the final price's logarithm, roughly.
  double tail_deviation;            ///< That of a lognormal price whose upper tail is as hard to sample.
  double first_vol;                 ///< The most that the vol is likely to be in the first days.
  double steps_per_year = 0;        ///< That its first paths want. 0: a step is exact, however long.
  double bias = 0;                  ///< A relative error that no steps remove.
  bool is_rough = false;            ///< Whether the variance can reach 0.
  double gamma_steps_per_year = 0;  ///< That resolve the peak of the price's density.
  bool is_local = false;
};

/// The logarithm of the mean of e^(tilt × growth from now on), which is linear in the model's own factor.
struct Cumulant {
  double constant = 0;
  double slope = 0;
  double total = 0;     ///< At today's value of that factor.
  double own_tilt = 0;  ///< What the slope asks of the factor's normals.
};

struct BlackScholes {
  static constexpr const char* name = "black-scholes";
  static constexpr bool has_own_factor = false;
  static constexpr bool is_light = true;   ///< Whether it draws nothing of its own.
  static constexpr bool is_local = false;  ///< Whether its vol depends on the price.
  static std::vector<std::string> columns() { return {"vol"}; }

  /// Also sets the row's vol.
  static BlackScholes read(const Row& row, Terms& terms) {
    terms.vol = vol_in(row, "vol");
    return {};
  }

  /// What a book's hash takes of it.
  [[nodiscard]] static std::array<double, 4> numbers() { return {}; }

  [[nodiscard]] static ModelTraits traits(const Terms& terms) {
    const double deviation = terms.vol * sqrt(terms.maturity);
    return {deviation, deviation, terms.vol};
  }

  [[nodiscard]] static std::optional<Legs> legs(const Terms& terms) {
    return lognormal_legs(terms, asset_of(terms), traits(terms).deviation);
  }

  /// From one that starts `years` later. It may be infinite.
  [[nodiscard]] static Cumulant cumulant(const Terms& terms, double tilt, double years,
                                         const Cumulant& later) {
    const double total =
        later.total + years * tilt * (terms.rate - terms.dividend + (tilt - 1) * terms.vol * terms.vol / 2);
    return {.constant = total, .total = total};
  }

  /// A batch of paths under it. `Now` is a Today.
  template <class Now>
  class Paths {
   public:
    using Variance = Number<Now::vol_slope | Now::time_slope, double>;
    using Years = typename Now::Years;

    /// Of each path's likelihood, over its chance of being drawn.
    Batch log_weight = all_paths(0);

    FURROW_BATCHED Paths(const BlackScholes& /*model*/, const Now& today) : today_(today) {}

    /// Starts a span, whose legs each take `steps`.
    FURROW_BATCHED void enter(const Span& /*span*/, const Years& years, u32 /*steps*/) {
      years_ = years;
      deviation_ = today_.vol() * root(years);
      mean_ = fma(-0.5 * deviation_, deviation_, today_.carry() * years);
    }

    /// Draws what the model must for the next leg.
    template <class Sampler>
    FURROW_BATCHED auto next(const Tilt& /*tilt*/, Sampler& /*sampler*/) const {
      return move_of(mean_, deviation_ * deviation_, deviation_);
    }

    /// Whether the weights count in a row with no tilt.
    [[nodiscard]] FURROW_BATCHED static bool has_weights() { return false; }

    // These are of the last move.

    [[nodiscard]] FURROW_BATCHED const Years& years() const { return years_; }
    /// The logarithm of its mean factor, where a stretch takes that along.
    [[nodiscard]] FURROW_BATCHED double carried() const {
      return value_of(today_.carry()) * value_of(years_);
    }
    template <class Move>
    [[nodiscard]] FURROW_BATCHED auto bridge(const Move& move) const {
      return bridge_of(move.variance, Zero{}, years_);
    }

    /// After a bridge: makes the jumps that ended it, and returns whether there were any.
    template <class Sampler>
    FURROW_BATCHED static bool jump(typename Now::Growth& /*growth*/, const Tilt& /*tilt*/,
                                    Sampler& /*sampler*/) {
      return false;
    }

   private:
    Now today_;
    Years years_{};
    Variance deviation_{};
    Number<slopes_of<Variance> | Now::rate_slope, double> mean_{};
  };
};

}  // namespace furrow::jobs::price
