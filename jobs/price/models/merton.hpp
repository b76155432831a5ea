// Merton's model (1976): Black-Scholes, with lognormal jumps at Poisson times. Its paths are exact.
#pragma once

#include "price/models/black_scholes.hpp"

namespace furrow::jobs::price {

struct Merton {
  static constexpr const char* name = "merton";
  static constexpr bool has_own_factor = false;
  static constexpr bool is_light = false;
  static constexpr bool is_local = false;
  static std::vector<std::string> columns() { return {"vol", "jump_rate", "jump_mean", "jump_vol"}; }

  /// Rare jumps are drawn at least this often in a path, and weighted.
  static constexpr double least_jumps = 0.05;
  /// The same in the first leg, which alone tells theta what a jump does.
  static constexpr double least_first_jumps = 0.02;
  /// A leg's jumps are counted in parts of this mean at most, and a tilt adds no more than three times that.
  /// Then no factorial overflows.
  static constexpr double most_jumps_at_once = 16;

  double jump_rate;
  double jump_mean;
  double jump_vol;
  double compensation;  ///< The drift that jumps would add.

  static Merton read(const Row& row, Terms& terms) {
    terms.vol = vol_in(row, "vol");
    Merton model{plain_number(row, "jump_rate", 0, 1000), number_between(row, "jump_mean", -3, 3),
                 number_between(row, "jump_vol", 0, 2), 0};
    model.compensation = model.jump_rate * (exp(model.mean_growth()) - 1);
    return model;
  }

  [[nodiscard]] std::array<double, 4> numbers() const { return {jump_rate, jump_mean, jump_vol}; }

  /// The logarithm of a jump's mean factor.
  [[nodiscard]] double mean_growth() const { return jump_mean + jump_vol * jump_vol / 2; }

  [[nodiscard]] ModelTraits traits(const Terms& terms) const {
    const auto with_jumps = [&](double variance_of_one) {
      return sqrt((terms.vol * terms.vol + jump_rate * variance_of_one) * terms.maturity);
    };
    const double squared_change = exp(2 * mean_growth() + jump_vol * jump_vol) - 2 * exp(mean_growth()) + 1;
    return {.deviation = with_jumps(jump_mean * jump_mean + jump_vol * jump_vol),
            .tail_deviation = with_jumps(greater(squared_change, 0.0)),
            .first_vol = terms.vol};
  }

  /// A Poisson mixture of lognormals.
  [[nodiscard]] std::optional<Legs> legs(const Terms& terms) const {
    const double mean = jump_rate * terms.maturity;
    if (mean < tiny) return BlackScholes::legs(terms);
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
          lognormal_legs(terms, asset_of(terms) * exp(growth),
                         sqrt(terms.vol * terms.vol * terms.maturity + jumps * jump_vol * jump_vol));
      sum = {sum.asset + exp(log_chance) * given.asset, sum.unit + exp(log_chance) * given.unit};
    }
    return sum;
  }

  [[nodiscard]] Cumulant cumulant(const Terms& terms, double tilt, double years,
                                  const Cumulant& later) const {
    const double jumps =
        jump_rate * (exp(tilt * (jump_mean + tilt * jump_vol * jump_vol / 2)) - 1) - tilt * compensation;
    const double total = BlackScholes::cumulant(terms, tilt, years, later).total + years * jumps;
    return {.constant = total, .total = total};
  }

  template <class Now>
  class Paths;
};

template <class Now>
class Merton::Paths {
 public:
  using Variance = Number<Now::vol_slope | Now::time_slope>;
  using Years = Number<Now::time_slope, std::conditional_t<Now::is_bridged, Batch, double>>;

  /// A longer life has more jumps, which only the weights can tell theta.
  Number<Now::time_slope> log_weight = widened<Number<Now::time_slope>>(0.0);

  FURROW_BATCHED Paths(const Merton& model, const Now& today) : model_(model), today_(today) {}

  FURROW_BATCHED void enter(const Span& span, const typename Now::Years& years, u32 /*steps*/) {
    leg_ = years;
    const double length = value_of(years);
    drawn_rate_ = model_.jump_rate;
    if (drawn_rate_ * today_.inputs.maturity < least_jumps)
      drawn_rate_ = least_jumps / today_.inputs.maturity;
    if (Now::has_greeks && span.ageing == 1 && drawn_rate_ * length < least_first_jumps)
      drawn_rate_ = least_first_jumps / length;
    has_weights_ = has_weights_ || drawn_rate_ != model_.jump_rate;
    if constexpr (Now::is_bridged) {
      left_ = all_paths(length);
    } else {
      years_ = years;
      parts_ = greater(1.0, ::ceil(model_.jump_rate * length / most_jumps_at_once));
      part_years_ = parts_ == 1 ? length : length / parts_;
      chance_of_none_ = exp(-drawn_rate_ * part_years_);
    }
  }

  /// Through bridges, a move ends at the next jump. Otherwise it holds all the jumps of its leg, whose sum is
  /// normal too.
  template <class Sampler>
  FURROW_BATCHED auto next(const Tilt& tilt, Sampler& sampler) {
    const auto squared_vol = today_.vol() * today_.vol();
    const auto drift = fma(-0.5, squared_vol, today_.carry() - model_.compensation);
    const Batch rate = drawn_rate(tilt);
    if constexpr (Now::is_bridged) {
      const Batch hazard = minus_log(sampler.uniforms());
      const bool opens = Now::has_greeks && is_first_;
      is_first_ = false;
      const Batch length = min(opens ? hastened(hazard, rate) : hazard * inverse(rate), left_);
      left_ = left_ - length;
      years_ = length * relative_years();
      const Batch jumps = pick(left_ > 0.0, 1.0, 0.0);
      weigh(tilt, rate, jumps, length);
      if (opens) weigh_haste(rate, jumps, length);
      const Variance variance = squared_vol * years_;
      return move_of(drift * years_, variance, root(variance + tiny));
    } else {
      const Batch mean = rate * part_years_;
      const Batch chance_of_none = tilt.is_on ? exp(-mean) : all_paths(chance_of_none_);
      Batch jumps = all_paths(0);
      for (int part = 0; part < static_cast<int>(parts_); ++part)
        add_count(jumps, sampler.uniforms(), mean, chance_of_none);
      weigh(tilt, rate, jumps, value_of(leg_));
      const Variance variance = fma(jumps, model_.jump_vol * model_.jump_vol, squared_vol * leg_);
      return move_of(fma(jumps, model_.jump_mean, drift * leg_), variance, root(variance + tiny));
    }
  }

  [[nodiscard]] FURROW_BATCHED bool has_weights() const { return has_weights_; }
  [[nodiscard]] FURROW_BATCHED const Years& years() const { return years_; }
  [[nodiscard]] FURROW_BATCHED Batch carried() const {
    return (value_of(today_.carry()) - model_.compensation) * value_of(years_);
  }
  template <class Move>
  [[nodiscard]] FURROW_BATCHED auto bridge(const Move& move) const {
    return bridge_of(move.variance, Zero{}, years_);
  }

  /// Paths that have reached the end of the leg wait there for the others.
  template <class Sampler>
  FURROW_BATCHED bool jump(typename Now::Growth& growth, const Tilt& tilt, Sampler& sampler) {
    const Mask jumps = left_ > 0.0;
    if (!any(jumps)) {
      left_ = all_paths(value_of(leg_));
      return false;
    }
    Batch normal = sampler.normals();
    if (tilt.is_on) shift_normals(normal, pick(jumps, tilt.size * model_.jump_vol, 0.0), log_weight);
    growth += pick(jumps, fma(model_.jump_vol, normal, model_.jump_mean), 0.0);
    return true;
  }

 private:
  /// 1, with the derivative of a leg's length over that length.
  [[nodiscard]] FURROW_BATCHED typename Now::Years relative_years() const {
    return dual<Now::time_slope>(1.0, [this](auto by) { return slope_of(leg_, by) / value_of(leg_); });
  }

  [[nodiscard]] FURROW_BATCHED Batch drawn_rate(const Tilt& tilt) const {
    if (!tilt.is_on) return all_paths(drawn_rate_);
    const Batch power = tilt.size * fma(tilt.size, model_.jump_vol * model_.jump_vol / 2, model_.jump_mean);
    const Batch tilted = model_.jump_rate * exp(max(min(power, 200.0), -200.0));
    const double length = Now::is_bridged ? value_of(leg_) : part_years_;
    const double least = drawn_rate_ == model_.jump_rate
                             ? lesser(drawn_rate_, least_jumps / today_.inputs.maturity)
                             : drawn_rate_;
    return max(min(tilted, model_.jump_rate + 3 * most_jumps_at_once / length), least);
  }

  /// For so many jumps, drawn at `rate` over `length` years.
  template <class Length>
  FURROW_BATCHED void weigh(const Tilt& tilt, const Batch& rate, const Batch& jumps, const Length& length) {
    if constexpr (Now::has_greeks) {
      log_weight += nudge<by_time>(
          [&](auto by) { return slope_of(relative_years(), by) * fma(-model_.jump_rate, length, jumps); });
    }
    if (tilt.is_on || drawn_rate_ != model_.jump_rate)
      log_weight +=
          fma(jumps, logarithm(model_.jump_rate * inverse(rate) + tiny), (rate - model_.jump_rate) * length);
  }

  // A first jump ends the opening, and a short opening makes a vast gamma. So early ones are drawn more
  // often, with the hazard rate × (t + √(haste t)) up to the time t. That leaves gamma a fourth moment.

  [[nodiscard]] FURROW_BATCHED double haste() const { return lesser(value_of(leg_), 1 / drawn_rate_) / 4; }

  [[nodiscard]] FURROW_BATCHED Batch hastened(const Batch& hazard, const Batch& rate) const {
    const Batch years = hazard * inverse(rate);
    const Batch root_of_length = 2.0 * years * inverse(root(haste()) + root(fma(4.0, years, haste())));
    return root_of_length * root_of_length;
  }

  FURROW_BATCHED void weigh_haste(const Batch& rate, const Batch& jumps, const Batch& length) {
    const Batch more = root(haste() * length);
    log_weight += fma(jumps, minus_log(fma(0.5 * more, inverse(length), 1.0)), rate * more);
  }

  /// Inverts Poisson's law. The chances of a count are multiplied by its factorial, which spares divisions.
  FURROW_BATCHED static void add_count(Batch& jumps, const Batch& quantile, const Batch& mean, Batch chance) {
    Batch rest = quantile - chance;
    for (int count = 1;; ++count) {
      const Mask has_more = rest > 0.0;
      if (!any(has_more)) return;
      jumps += pick(has_more, 1.0, 0.0);
      chance = chance * mean;
      rest = fma(rest, static_cast<double>(count), -chance);
    }
  }

  Merton model_;
  Now today_;
  typename Now::Years leg_{};
  Years years_{};
  Batch left_{};  ///< Of the leg, in years.
  double drawn_rate_ = 0;
  double parts_ = 1;
  double part_years_ = 0;
  double chance_of_none_ = 1;
  bool has_weights_ = Now::has_greeks;
  bool is_first_ = true;
};

}  // namespace furrow::jobs::price
