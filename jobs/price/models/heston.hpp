// Heston's model (1993), by Andersen's quadratic-exponential scheme with his martingale correction (2008).
#pragma once

#include "price/models/black_scholes.hpp"

namespace furrow::jobs::price {

struct Heston {
  static constexpr const char* name = "heston";
  static constexpr u32 factors = 2;
  static std::vector<std::string> columns() {
    return {"heston_v0", "heston_kappa", "heston_theta", "heston_xi", "heston_rho"};
  }

  double kappa;
  double theta;
  double xi;
  double rho;

  static Heston read(const Row& row, Contract& contract);
  [[nodiscard]] ModelTraits traits(const Contract& contract) const;
  [[nodiscard]] std::optional<Legs> legs(const Contract& contract) const;

  /// From the variance v, the next one has the mean `decay` v + `inflow` and the variance `spread` v +
  /// `least_spread`.
  struct Stepper {
    double first_variance;
    double decay;
    double inflow;
    double spread;
    double least_spread;
    double drift;
    double coupling;    ///< Andersen's K2 + K4 / 2.
    double own_weight;  ///< His K3 and K4.
    double half_years;

    FURROW_INLINE void start(Paths& paths) const { paths.model_memory = all_paths(first_variance); }

    template <class Sampler>
    FURROW_INLINE void step(u32 index, Sampler& sampler, Paths& paths, Move& move) const {
      const Batch shock = sampler.normals(index, first_factor);
      const Batch quantile = sampler.uniforms(index, model_uniform);
      for_each_path([&](int path) FURROW_INLINE_LAMBDA {
        const double variance = paths.model_memory[path];
        const Next next = next_variance(variance, shock[path], quantile[path]);
        paths.model_memory[path] = next.variance;
        move.variance[path] = variance + next.variance;
        paths.growth[path] += fma(coupling, next.variance, drift - next.log_mean);
      });
      const Batch own = sampler.normals(index, second_factor);
      for_each_path([&](int path) FURROW_INLINE_LAMBDA {
        const double variance = fma(own_weight, move.variance[path], tiny);
        paths.growth[path] += fma(sqrt_of_moderate(variance), own[path], -0.5 * variance);
        move.before_jump[path] = paths.growth[path];
        move.variance[path] *= half_years;
      });
    }

    struct Next {
      double variance;
      double log_mean;  ///< The logarithm of the mean of e^(coupling × variance).
    };

    /// The two branches share a division and a logarithm.
    [[nodiscard]] FURROW_INLINE Next next_variance(double variance, double shock, double quantile) const {
      constexpr double switching_ratio = 1.5;
      const double mean = fma(decay, variance, inflow);
      const double square = mean * mean;
      const double scatter = fma(spread, variance, least_spread);
      const bool quadratic = scatter <= switching_ratio * square;

      // The square of a normal whose squared mean is `centre` and whose variance is `width`.
      const double centre = sqrt_of_moderate(greater(fma(-0.5, scatter, square), tiny * tiny));
      const double width = greater(mean - centre, 0.0);
      double next =
          fma(shock, fma(width, shock, 2 * sqrt_of_moderate(fma(width, centre, tiny * tiny))), centre);
      double rest = fma(-2 * coupling, width, 1.0);
      // Or 0, or else an exponential with the mean `scale`. A CPU's vectors need both branches.
      if (!on_gpu || !quadratic) {
        const double inverse = 1 / mean;
        const double scale = 0.5 * (scatter + square) * inverse;
        next = pick(quadratic, next, -scale * log_of_moderate(quantile * scale * inverse));
        rest = pick(quadratic, rest, fma(-coupling, scale, 1.0));
      }
      const double ratio = coupling * pick(quadratic, centre, mean) / rest;
      const double logarithm = log_of_moderate(pick(quadratic, rest, 1 + ratio));
      return {greater(next, 0.0), pick(quadratic, fma(-0.5, logarithm, ratio), logarithm)};
    }
  };

  [[nodiscard]] Stepper stepper(const Contract& contract, double years) const;
};

}  // namespace furrow::jobs::price
