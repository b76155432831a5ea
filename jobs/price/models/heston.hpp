// Heston's model (1993). The variance takes Andersen's quadratic-exponential steps (2008). Given them, a
// leg's growth is normal, so it needs one normal however many steps it has.
#pragma once

#include "price/models/black_scholes.hpp"

namespace furrow::jobs::price {

struct Heston {
  static constexpr const char* name = "heston";
  static constexpr bool has_own_factor = true;
  static constexpr bool is_light = false;
  static constexpr bool is_local = false;
  static std::vector<std::string> columns() {
    return {"heston_v0", "heston_kappa", "heston_theta", "heston_xi", "heston_rho"};
  }

  /// Greeks need some of the price's noise to be its own.
  static constexpr double largest_rho_for_greeks = 0.99995;

  double kappa;
  double theta;
  double xi;
  double rho;

  static Heston read(const Row& row, Terms& terms);
  [[nodiscard]] std::array<double, 4> numbers() const { return {kappa, theta, xi, rho}; }
  [[nodiscard]] ModelTraits traits(const Terms& terms) const;
  [[nodiscard]] std::optional<Legs> legs(const Terms& terms) const;
  [[nodiscard]] Cumulant cumulant(const Terms& terms, double tilt, double years, const Cumulant& later) const;

  template <class Now>
  class Paths;
};

/// Where the variance can reach 0, its derivative along a path has an infinite variance. So as a path nears
/// 0, it hands that derivative over to its likelihood (as in Bismut's formula), and the mean stays the same.
template <class Now>
class Heston::Paths {
 public:
  using Variance = Number<Now::vol_slope | Now::time_slope>;
  using Years = typename Now::Years;

  Variance log_weight = widened<Variance>(0.0);

  FURROW_BATCHED Paths(const Heston& model, const Now& today)
      : model_(model), today_(today), variance_(widened<Variance>(today.vol() * today.vol())) {
    if (Now::has_greeks) model_.rho = detail::clamped_to(largest_rho_for_greeks, model.rho);
  }

  FURROW_BATCHED void enter(const Span& /*span*/, const Years& years, u32 steps) {
    years_ = years;
    steps_ = steps;
    const auto [kappa, theta, xi, rho] = model_;
    const Years step = years * (1.0 / steps);
    const Years fall = kappa * step;
    decay_ = exp(-fall);
    const Years decayed = value_of(fall) < 1e-3
                              ? step * (1.0 - fall * (0.5 - fall * (1.0 / 6 - fall * (1.0 / 24))))
                              : (1.0 - decay_) * (1 / kappa);
    inflow_ = fma(theta * kappa, decayed, tiny);
    spread_ = xi * xi * decay_ * decayed;
    least_spread_ = fma(0.5 * xi * xi * theta * kappa * decayed, decayed, tiny * tiny);

    // A step's integral of the variance is taken as linear in its two ends, with the right mean.
    end_weight_ = decayed * inverse(1.0 + decay_);
    const Years explained = 2.0 * end_weight_ * inverse(step);
    least_integral_ = max(theta * years * (1.0 - explained), tiny);
    coupling_ = rho * per_xi_ * fma(kappa, end_weight_, 1.0);
    own_share_ = max(fma(-rho * rho, explained, 1.0), 0.0);
  }

  template <class Sampler>
  FURROW_BATCHED auto next(const Tilt& tilt, Sampler& sampler) {
    Variance ends = -variance_;
    Variance surprises = widened<Variance>(0.0);
    [[maybe_unused]] std::conditional_t<Now::is_dated, Variance, Zero> quanto_drift{};
    for (u32 step = 0; step < steps_; ++step) {
      if constexpr (Now::is_dated) add_quanto_drift(quanto_drift, step == 0 ? 0.5 : 1);
      ends = fma(2.0, variance_, ends);
      surprises += take_step(tilt, sampler);
    }
    if constexpr (Now::is_dated) add_quanto_drift(quanto_drift, 0.5);
    integral_ = fma(end_weight_, ends + variance_, least_integral_);
    const Variance variance = own_share_ * integral_;
    return move_of(fma(coupling_, surprises, fma(-0.5, integral_, today_.carry() * years_ + quanto_drift)),
                   variance, root(variance + tiny));
  }

  [[nodiscard]] FURROW_BATCHED static bool has_weights() { return Now::has_greeks; }
  [[nodiscard]] FURROW_BATCHED const Years& years() const { return years_; }
  [[nodiscard]] FURROW_BATCHED static double carried() { return 0; }

  /// The variance moves with the price, by rho xi for each unit of growth.
  template <class Move>
  [[nodiscard]] FURROW_BATCHED auto bridge(const Move& /*move*/) const {
    return bridge_of(integral_, model_.rho * model_.xi / 4 * years_, years_);
  }

  template <class Sampler>
  FURROW_BATCHED static bool jump(typename Now::Growth& /*growth*/, const Tilt& /*tilt*/,
                                  Sampler& /*sampler*/) {
    return false;
  }

 private:
  /// A term of the trapezoid rule.
  FURROW_BATCHED void add_quanto_drift(Variance& drift, double weight) const {
    if (today_.more.fx_covariance == 0) return;
    drift = fma(-today_.more.fx_covariance * weight / steps_ * years_, root(variance_ + tiny), drift);
  }

  /// Returns the next variance less its mean.
  template <class Sampler>
  FURROW_BATCHED Variance take_step(const Tilt& tilt, Sampler& sampler) {
    constexpr double switching_ratio = 1.5;
    const Variance mean = fma(decay_, variance_, inflow_);
    const Variance scatter = fma(spread_, variance_, least_spread_);
    const Variance square = mean * mean;
    const Mask is_near_zero = value_of(scatter) > switching_ratio * value_of(square);
    auto [normal, quantile] = sampler.model_draws();

    // The square of a normal whose squared mean is `centre` and whose variance is `width`. Near 0 these mean
    // nothing.
    const Variance centre = root(fma(-0.5, scatter, square));
    const Variance width = mean - centre;
    const Variance deviation = root(fma(-2.0 * width, width, scatter));
    // The variance's own tilt, for each unit of it.
    Batch pull;
    if (tilt.is_on) {
      pull = fma(model_.rho, tilt.size, tilt.own_size) * per_xi_;
      // It also widens the normal. That is bounded, to leave the weights a fourth moment.
      const Batch widening = inverse(max(min(fma(-2.0 * pull, value_of(width), 1.0), 1.25), 0.25));
      const Batch tilted = fma(root(widening), normal, widening * pull * value_of(deviation));
      log_weight += pick(is_near_zero, 0.0, 0.5 * (normal * normal - tilted * tilted - minus_log(widening)));
      normal = tilted;
    }
    const Batch excess = fma(normal, normal, -1.0);
    Variance surprise = fma(deviation, normal, width * excess);

    Variance score{};
    if constexpr (Now::has_greeks) {
      // Above Feller's ratio of 3/4 the derivative is tame. Below, this rate leaves the weights a fourth
      // moment.
      const double rate = 8 * model_.kappa * model_.theta < 3 * model_.xi * model_.xi ? 4 : 0;
      const Batch share_per_width = rate * inverse(max(rate * width.value, centre.value));
      const Batch share = share_per_width * width.value;
      const Batch per_centre = share * normal * inverse(deviation.value);
      const Batch per_width = 0.5 * share_per_width * excess;
      score = changes(
          [&](auto by) { return fma(per_centre, slope_of(centre, by), per_width * slope_of(width, by)); });
      surprise += changes([&](auto by) { return -share * (slope_of(surprise, by) + slope_of(mean, by)); });
    }
    if (any(is_near_zero))
      step_from_near_zero(is_near_zero, mean, scatter + square, quantile, tilt.is_on ? &pull : nullptr,
                          surprise, score);
    if constexpr (Now::has_greeks) log_weight += score;
    variance_ = not_negative(mean + surprise);
    return surprise;
  }

  /// To 0, or else to an exponential with the mean `scale`. All of the derivative goes to the likelihood.
  FURROW_BATCHED void step_from_near_zero(const Mask& applies, const Variance& mean,
                                          const Variance& mean_square, const Batch& quantile,
                                          const Batch* pull, Variance& surprise, Variance& score) {
    const Batch per_mean = inverse(value_of(mean));
    const Batch scale = 0.5 * value_of(mean_square) * per_mean;
    const Batch odds = scale * per_mean;  // 1 over the chance of not going to 0.
    Batch size = minus_log(quantile * odds);
    if (pull != nullptr) {
      const Batch stretch = inverse(max(min(fma(-scale, *pull, 1.0), 1.25), 0.25));
      const Batch more = (stretch - 1.0) * minus_log(quantile);
      size += more;
      log_weight += pick(applies, -minus_log(stretch) - more, 0.0);
    }
    surprise = pick(applies, scale * max(size, 0.0) - mean, surprise);
    if constexpr (Now::has_greeks) {
      const Mask leaves_zero = size > 0.0;
      const Batch per_odds = pick(leaves_zero, -1.0, inverse(max(odds - 1.0, 0.25)));
      const Batch per_scale = pick(leaves_zero, size - 1.0, 0.0);
      const Batch by_square = (per_odds + per_scale) * inverse(mean_square.value);
      const Batch by_mean = -fma(2.0, per_odds, per_scale) * per_mean;
      score = pick(applies, changes([&](auto by) {
                     return fma(by_square, slope_of(mean_square, by), by_mean * slope_of(mean, by));
                   }),
                   score);
    }
  }

  template <class Make>
  FURROW_BATCHED static Variance changes(const Make& make) {
    return nudge<slopes_of<Variance>>(make);
  }

  Heston model_;
  double per_xi_ = model_.xi == 0 ? 0 : 1 / model_.xi;
  Now today_;
  Variance variance_;
  Variance integral_{};  ///< Of the variance, over the last leg.
  u32 steps_ = 0;
  Years years_{};
  // From the variance v, the next has the mean `decay` v + `inflow` and the variance `spread` v +
  // `least_spread`.
  Years decay_{};
  Years inflow_{};
  Years spread_{};
  Years least_spread_{};
  Years end_weight_{};
  Years least_integral_{};
  Years coupling_{};   ///< The growth that a unit of surprise brings.
  Years own_share_{};  ///< Of the integral, that is left for the leg's own normal.
};

}  // namespace furrow::jobs::price
