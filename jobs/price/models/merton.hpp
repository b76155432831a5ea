// Merton's model (1976): Black-Scholes, with lognormal jumps at Poisson times.
#pragma once

#include "price/models/black_scholes.hpp"

namespace furrow::jobs::price {

struct Merton {
  static constexpr const char* name = "merton";
  static constexpr u32 factors = 2;
  static std::vector<std::string> columns() { return {"vol", "jump_rate", "jump_mean", "jump_vol"}; }

  double jump_rate;
  double jump_mean;
  double jump_vol;

  static Merton read(const Row& row, Contract& contract) {
    contract.vol = vol_in(row, "vol");
    return {plain_number(row, "jump_rate", 0, 1000), number_between(row, "jump_mean", -3, 3),
            number_between(row, "jump_vol", 0, 2)};
  }

  /// The logarithm of a jump's mean factor.
  [[nodiscard]] double mean_growth() const { return jump_mean + jump_vol * jump_vol / 2; }

  [[nodiscard]] ModelTraits traits(const Contract& contract) const {
    constexpr double most_jumps_in_a_step = 16;
    const auto with_jumps = [&](double variance_of_one) {
      return sqrt((contract.vol * contract.vol + jump_rate * variance_of_one) * contract.maturity);
    };
    const double squared_change = exp(2 * mean_growth() + jump_vol * jump_vol) - 2 * exp(mean_growth()) + 1;
    return {.deviation = with_jumps(jump_mean * jump_mean + jump_vol * jump_vol),
            .tail_deviation = with_jumps(greater(squared_change, 0.0)),
            .least_steps_per_year = jump_rate / most_jumps_in_a_step,
            .exact_bridge = jump_rate == 0,
            .is_smooth = jump_rate == 0};
  }

  /// A Poisson mixture of lognormals.
  [[nodiscard]] std::optional<Legs> legs(const Contract& contract) const {
    const double mean = jump_rate * contract.maturity;
    if (mean < tiny) return BlackScholes::legs(contract);
    const double largest_mean = mean * greater(1.0, exp(mean_growth()));
    const double compensation = mean * (exp(mean_growth()) - 1);
    Legs sum{0, 0};
    double log_chance = -mean;
    for (int jumps = 0; jumps < largest_mean + 10 * sqrt(largest_mean) + 25;
         log_chance += log_of_moderate(mean / ++jumps)) {
      const double growth = jumps * mean_growth() - compensation;
      if (greater(log_chance, log_chance + growth) < -80) continue;
      if (std::fabs(growth) > 500) return std::nullopt;
      const Legs given =
          lognormal_legs(contract, asset_of(contract) * exp(growth),
                         sqrt(contract.vol * contract.vol * contract.maturity + jumps * jump_vol * jump_vol));
      sum = {sum.asset + exp(log_chance) * given.asset, sum.unit + exp(log_chance) * given.unit};
    }
    return sum;
  }

  struct Stepper {
    BlackScholes::Stepper diffusion;
    double mean_jumps;
    double chance_of_none;
    double jump_mean;
    double jump_vol;

    FURROW_INLINE void start(Paths& /*paths*/) const {}

    /// All of a step's jumps come at its end.
    template <class Sampler>
    FURROW_INLINE void step(u32 index, Sampler& sampler, Paths& paths, Move& move) const {
      diffusion.step(index, sampler, paths, move);
      const Batch quantile = sampler.uniforms(index, model_uniform);
      i64 highest = 0;  // Positive doubles sort as their bits do.
      for_each_path([&](int path)
                        FURROW_INLINE_LAMBDA { highest = greater(highest, bits_as<i64>(quantile[path])); });

      Batch jumps = all_paths(0);
      double chance = chance_of_none;
      double count = 0;
      for (double below = chance; below < bits_as<double>(highest);
           below += chance) {  // NOLINT(cert-flp30-c)
        for_each_path([&](int path)
                          FURROW_INLINE_LAMBDA { jumps[path] += quantile[path] > below ? 1.0 : 0.0; });
        chance *= mean_jumps / ++count;
      }
      const Batch normal = sampler.normals(index, second_factor);
      for_each_path([&](int path) FURROW_INLINE_LAMBDA {
        paths.growth[path] +=
            fma(jumps[path], jump_mean, sqrt_of_moderate(jumps[path] + tiny) * jump_vol * normal[path]);
      });
    }
  };

  [[nodiscard]] Stepper stepper(const Contract& contract, double years) const {
    BlackScholes::Stepper diffusion = BlackScholes::stepper(contract, years);
    diffusion.drift -= jump_rate * years * (exp(mean_growth()) - 1);
    return {diffusion, jump_rate * years, exp(-jump_rate * years), jump_mean, jump_vol};
  }
};

}  // namespace furrow::jobs::price
