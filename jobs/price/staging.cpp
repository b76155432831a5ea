#include "price/staging.hpp"

#include <bit>

namespace furrow::jobs::price {

u64 samples_of(const Method& method, const Pass& pass) {
  constexpr u64 least_thinned_samples = 4096;
  const u64 least = lesser(method.samples, least_thinned_samples / method.replicates());
  return greater(blocks_for(method.samples, pass.thinning), least) * method.replicates();
}

bool meets_target(const Method& method, const Estimate& estimate, const Pass& pass) {
  if (!method.target_error) return true;
  return estimate.price.std_error <= *method.target_error * sqrt(static_cast<double>(pass.thinning)) &&
         !estimate.few_paid;
}

/// The stages' ends are fixed, and the target says only at which to stop. So a run with a tighter target
/// passes through all the same ones. They double, and later grow by quarters. Sobol points are even only in
/// powers of two.
u64 next_stage_end(const Method& method, u64 unit_samples, u64 done, u64 least_units) {
  // Enough for an error bar to be trusted.
  constexpr u64 first_stage_samples = 4096;
  // From here on, a stage's samples take longer than a round's end, so it pays to overshoot less.
  constexpr u64 long_stage_samples = 1 << 18;
  if (done == 0) return greater(first_stage_samples / unit_samples, least_units);
  if (method.sobol || done * unit_samples < long_stage_samples) return 2 * done;
  return done + greater<u64>(std::bit_floor(done) / 4, 1);
}

Greeks one_assets_greeks(const std::vector<Measured>& figures, const Pass& pass) {
  const auto figure = [&](int series) { return figures.at(static_cast<std::size_t>(series - delta_series)); };
  Greeks greeks{.assets = {{figure(delta_series), figure(gamma_series), figure(vega_series)}},
                .theta = figure(theta_series)};
  (pass.rate.what == Bump::rate ? greeks.rho : greeks.assets[0].dividend) = figure(rho_series);
  return greeks;
}

}  // namespace furrow::jobs::price
