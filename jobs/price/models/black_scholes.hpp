// Geometric Brownian motion. This file also shows what any model provides.
#pragma once

#include <optional>

#include "price/cells.hpp"
#include "price/lognormal.hpp"
#include "price/samplers.hpp"

namespace furrow::jobs::price {

/// What the planning of a row needs to know of its model.
struct ModelTraits {
  double deviation;       ///< Of the final price's logarithm, roughly.
  double tail_deviation;  ///< That of a lognormal price whose upper tail is as hard to sample.
  double least_steps_per_year = 0;
  bool exact_steps = true;   ///< At its steps' ends, however long they are.
  bool exact_bridge = true;  ///< Between them too.
  bool is_smooth = true;     ///< Whether a small change of an input moves every path a little.
};

/// A model's members are its terms, and are all doubles.
struct BlackScholes {
  static constexpr const char* name = "black-scholes";
  static constexpr u32 factors = 1;
  static std::vector<std::string> columns() { return {"vol"}; }

  /// Also sets the contract's vol.
  static BlackScholes read(const Row& row, Contract& contract) {
    contract.vol = vol_in(row, "vol");
    return {};
  }

  [[nodiscard]] static ModelTraits traits(const Contract& contract) {
    const double deviation = contract.vol * sqrt(contract.maturity);
    return {deviation, deviation};
  }

  [[nodiscard]] static std::optional<Legs> legs(const Contract& contract) {
    return lognormal_legs(contract, asset_of(contract), traits(contract).deviation);
  }

  /// Up to nine doubles that move paths by a step of one length.
  struct Stepper {
    double drift;
    double deviation;

    /// Called before the first step.
    FURROW_INLINE void start(Paths& /*paths*/) const {}

    template <class Sampler>
    FURROW_INLINE void step(u32 index, Sampler& sampler, Paths& paths, Move& move) const {
      const Batch normal = sampler.normals(index, first_factor);
      for_each_path([&](int path) FURROW_INLINE_LAMBDA {
        paths.growth[path] = fma(deviation, normal[path], paths.growth[path] + drift);
        move.before_jump[path] = paths.growth[path];
        move.variance[path] = deviation * deviation;
      });
    }
  };

  [[nodiscard]] static Stepper stepper(const Contract& contract, double years) {
    return {(contract.rate - contract.dividend - contract.vol * contract.vol / 2) * years,
            contract.vol * sqrt(years)};
  }
};

}  // namespace furrow::jobs::price
