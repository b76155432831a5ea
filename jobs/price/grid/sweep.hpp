// One solve, on the grids of one level, from maturity back to today.
#pragma once

#include "price/grid/roughness.hpp"

namespace furrow::jobs::price::grid {

/// A row's legs, with a share of one bump's changes.
struct Legs {
  const Leg* plain;
  const Leg* changes;
  double share;

  [[nodiscard]] FURROW_INLINE double start_of(u32 place) const {
    return place == 0 ? 0 : plain[place - 1].end;
  }
  [[nodiscard]] FURROW_INLINE double length_of(u32 place) const { return plain[place].end - start_of(place); }

  /// Whether exercise earns interest at some price. It is the same for a bump up and down, which must take
  /// the same steps.
  [[nodiscard]] FURROW_INLINE bool may_earn(u32 place) const {
    return plain[place].discount + ::fabs(share * changes[place].discount) > 0 ||
           plain[place].growth + ::fabs(share * changes[place].growth) > 0;
  }

  FURROW_INLINE Leg operator[](u32 place) const {
    Leg leg = plain[place];
    const Leg& change = changes[place];
    leg.drop = fma(share, change.drop, leg.drop);
    leg.discount = fma(share, change.discount, leg.discount);
    leg.growth = fma(share, change.growth, leg.growth);
    leg.variance = greater(fma(share, change.variance, leg.variance), 0.0);
    return leg;
  }
};

struct Solution {
  Local values;
  Local roughness;
  /// What a change of the vol by its bump of level 0 does to the price's. It moves a boundary over more nodes
  /// on a finer grid.
  double bump_roughness;
  double rate_roughness;  ///< That of a slope by a rate or a yield.
  bool is_surely_exercised;
};

/// e^x - 1, to a relative 1e-12.
FURROW_INLINE double exp_less_1(double x) {
  if (::fabs(x) > 0.01) return exp(x) - 1;
  return x * fma(x, fma(x, fma(x, fma(x, 1.0 / 120, 1.0 / 24), 1.0 / 6), 0.5), 1.0);
}

class Sweep {
 public:
  FURROW_INLINE Sweep(const GridRow& row, const Legs& legs, int level, Lattice& lattice)
      : row_(row),
        legs_(legs),
        level_(level),
        lattice_(lattice),
        maturity_(legs.plain[row.legs - 1].end),
        spot_(greater(1 - legs[0].drop, least_spot)),
        strike_(row.strike / spot_),
        cash_(row.is_call ? 1 : strike_),
        assets_(row.is_call ? strike_ : 1),
        time_(maturity_),
        at_zero_(cash_),
        dates_(row.is_american() ? 1 : greater<int>(row.exercises, 1)),
        dates_left_(dates_) {}

  FURROW_INLINE Solution solve() {
    for (u32 place = 0; place < row_.legs; ++place) {
      const Leg leg = legs_[place];
      way_.variance += leg.variance * legs_.length_of(place);
      way_.drift += leg.drift() * legs_.length_of(place);
      way_.drops += place > 0 ? leg.drop / spot_ : 0;
    }
    lattice_.start(fewest_nodes << level_, frame_at_end(row_.legs - 1));
    for (u32 place = row_.legs; place-- > 0;) {
      cross(place);
      if (place > 0 && legs_.plain[place].reach > 0)
        undo_drop(legs_[place].drop / spot_, frame_at_end(place - 1));
    }
    return today();
  }

 private:
  /// A step's variance over the spacing's square. At this ratio its fourth moment is a normal's too.
  static constexpr double step_ratio = 1.0 / 3;
  /// Times this near, as a share of the maturity, are the same.
  static constexpr double same_time = 1e-10;
  /// A mended kink dips below the payoff until this many steps have smoothed it, so they take no exercise.
  static constexpr int settling_steps = 2;
  /// Dates with less variance between them, in square spacings, bend the values too sharply for mending.
  static constexpr double mended_gap = 16;
  /// Bounds the rounding of the nodes' prices, which each step multiplies.
  static constexpr int most_steps_at_once = 4096;

  [[nodiscard]] FURROW_INLINE double spacing() const { return lattice_.frame.spacing; }
  [[nodiscard]] FURROW_INLINE Line payoff() const { return {cash_, assets_ * exp(lattice_.frame.middle)}; }
  [[nodiscard]] FURROW_INLINE double density_at(double price) const {
    return way_.density(price, row_.is_call ? -1 : 1, spacing());
  }

  /// A bound on the interest that exercise earns in a year, net of the dividend yield.
  [[nodiscard]] FURROW_INLINE double interest_of(const Leg& leg) const {
    return cash_ * greater(greater(leg.discount, leg.growth), 0.0);
  }

  /// The latest date that is yet to be passed, or else a time before today.
  [[nodiscard]] FURROW_INLINE double next_date() const {
    return dates_left_ > 0 ? maturity_ * dates_left_ / dates_ : -1;
  }

  [[nodiscard]] FURROW_INLINE Frame frame_at_end(u32 place) const {
    double moved = 0;
    for (;; --place) {
      moved += legs_[place].drift() * legs_.length_of(place);
      if (legs_.plain[place].reach > 0) break;
    }
    const Leg& first = legs_.plain[place];
    return {first.middle + moved, 2 * widening(level_) * first.reach / (fewest_nodes << level_)};
  }

  /// Whether the steps from now to today spread a kink over its neighbours.
  [[nodiscard]] FURROW_INLINE bool smooths(const Frame& frame) const {
    return way_.variance > frame.spacing * frame.spacing && frame.spacing < Lattice::widest_mended;
  }

  [[nodiscard]] FURROW_INLINE double longest_step(const Leg& leg, bool is_continuous) const {
    // The second bound keeps the weights positive on a vast grid.
    const double by_variance =
        lesser(step_ratio * spacing() * spacing(), spacing() / 2) / greater(leg.variance, tiny);
    // With little variance, the best time to exercise must still be found.
    const double least_steps = 8 << (2 * level_);
    return is_continuous ? lesser(by_variance, maturity_ / least_steps) : by_variance;
  }

  /// Takes the values to the leg's start, just after its dividend.
  FURROW_INLINE void cross(u32 place) {
    const Leg leg = legs_[place];
    const double start = legs_.start_of(place);
    const bool may_exercise = row_.exercises != 0 && legs_.may_earn(place) && leg.end > start;
    const bool is_continuous = may_exercise && row_.is_american();
    const double longest = longest_step(leg, is_continuous);
    // The variance from one date of exercise to the next, in square spacings.
    const double gap = row_.is_american() ? 0 : leg.variance * maturity_ / (spacing() * spacing() * dates_);
    const double grain =
        lesser(interest_of(leg) * spacing() / greater(leg.variance, tiny), cash_) * spacing();
    roughness_.note_leg(may_exercise ? grain : 0,
                        row_.is_american() ? 1 : 2 * mended_gap / greater(gap, +mended_gap), spacing());

    const double near = same_time * maturity_;
    while (true) {
      const bool is_date = next_date() >= time_ - near;
      if (is_date) --dates_left_;
      const bool is_first_date = next_date() < start - near;
      const bool is_worth_taking = time_ <= settled_ || is_first_date;
      if (is_kink_due_ ? is_date || row_.is_american() : is_date && is_worth_taking)
        exercise(leg, gap >= mended_gap);
      if (time_ <= start) break;
      step_back(leg, next_date() > start + near ? next_date() : start, longest, is_continuous);
    }
  }

  /// Where dates are not apart, the values meet the payoff as smoothly as an American's.
  FURROW_INLINE void exercise(const Leg& leg, bool are_dates_apart) {
    const bool mends = (is_kink_due_ || are_dates_apart) && smooths(lattice_.frame);
    lattice_.exercise(payoff(), mends);
    at_zero_ = greater(at_zero_, cash_);
    if (mends) settled_ = time_ - (settling_steps - 0.5) * longest_step(leg, true);
    if (!is_kink_due_) return;
    const double density = density_at(strike_);
    if (mends) {
      roughness_.note_mended_kink(cash_, density, spacing(), way_.variance);
    } else {
      roughness_.note_sharp_kink(cash_, density, spacing(), way_.variance);
    }
    if (time_ < maturity_) roughness_.note_crowded_kink(cash_, density, spacing(), variance_since_kink_);
    variance_since_kink_ = 0;
    is_kink_due_ = false;
  }

  FURROW_INLINE void undo_drop(double drop, const Frame& before) {
    // The earlier grid's nodes lie further apart after the drop.
    const double sampled = before.spacing * (1 + drop / greater(strike_, drop * before.spacing + tiny));
    roughness_.note_crowded_kink(cash_, density_at(strike_), greater(spacing(), lesser(sampled, 1.0)),
                                 variance_since_kink_);
    const WipeOut kink =
        lattice_.undo_drop(before, drop, row_.is_call, at_zero_, drop > 0 && smooths(before));
    if (drop <= 0) return;
    roughness_.note_wipe_out(kink, density_at(0), spacing());
    way_.drops -= drop;
    is_kink_due_ = is_kink_due_ || row_.is_call;
  }

  FURROW_INLINE void step_back(const Leg& leg, double to, double longest, bool is_continuous) {
    const double length = time_ - to;
    // Steps that were too short are made up for with longer ones, so that their fourth moments cancel.
    const double ideal = length / longest;
    int left = greater(static_cast<int>(ideal + (shortfall_ > 0 ? 0.25 : 0.75)), 1);
    shortfall_ += ideal >= 1 ? ideal * (1 - ideal / left) : 0;
    const double step = length / left;
    const double discount = exp(-leg.discount * step);
    // It makes the mean of e^y exact.
    const double side =
        exp_less_1(leg.variance * step / 2) / (-exp_less_1(spacing()) * exp_less_1(-spacing()));
    const double earning = Steps::interest_in_blend * step *
                           lesser(1.0, leg.variance * step / (step_ratio * spacing() * spacing()));
    constexpr double paid_in_blend = 1 - Steps::held_in_blend;
    Steps steps{.side_weight = discount * side,
                .own_weight = discount * fma(-2.0, side, 1.0),
                .shift = exp(-leg.drift() * step)};

    int unsettled = is_continuous && time_ > settled_ ? lesser(+settling_steps, left - 1) : 0;
    while (left > 0) {
      steps.count = unsettled > 0 ? unsettled : lesser(left, +most_steps_at_once);
      steps.payoff = payoff();
      steps.blend = {cash_ * fma(earning, leg.discount, paid_in_blend),
                     steps.payoff.assets * fma(earning, leg.discount - leg.growth, paid_in_blend)};
      lattice_.take(steps, is_continuous && unsettled == 0);
      lattice_.frame.middle -= leg.drift() * step * steps.count;
      left -= steps.count;
      unsettled = 0;
    }
    at_zero_ = greater(at_zero_ * exp(-leg.discount * length), row_.is_american() ? cash_ : 0);
    way_.variance -= leg.variance * length;
    way_.drift -= leg.drift() * length;
    variance_since_kink_ += leg.variance * length;
    time_ = to;
  }

  FURROW_INLINE Solution today() {
    const Leg leg = legs_[0];
    const Centre centre =
        lattice_.centre({cash_, assets_}, row_.is_american() && cash_ > 0 && legs_.may_earn(0));
    const Local errors = roughness_.errors(centre, cash_, spacing(), leg.variance, level_);
    // By the equation that the value solves.
    const double theta =
        leg.discount * centre.value - leg.growth * centre.slope - leg.variance / 2 * centre.curvature;
    return {{spot_ * centre.value, row_.is_call ? centre.value - centre.slope : centre.slope,
             centre.curvature / spot_, centre.is_exercised ? 0 : spot_ * theta},
            {spot_ * errors.price, errors.delta, errors.gamma / spot_,
             spot_ * fma(::fabs(leg.growth), errors.delta, errors.theta)},
            spot_ * fma(roughness_.of_boundary(centre, cash_), 0.5 * (1 << level_), errors.price),
            spot_ * roughness_.by_rate(centre, spacing(), level_) * cash_ / greater(interest_of(leg), tiny),
            centre.is_surely_exercised};
  }

  const GridRow& row_;
  Legs legs_;
  int level_;
  Lattice& lattice_;
  double maturity_;
  double spot_;  ///< After any dividend of today. The amounts below are in units of it.
  double strike_;
  double cash_;
  double assets_;

  double time_;
  Way way_{};       ///< Up to `time_`.
  double at_zero_;  ///< A put's value once the price is 0.
  int dates_;       ///< Of exercise. An American's is the maturity.
  int dates_left_;
  /// Whether the next chance of exercise is at maturity, or a call's last before a dividend.
  bool is_kink_due_ = true;
  double settled_ = HUGE_VAL;  ///< The latest time at which the last mended kink is smooth.
  double variance_since_kink_ = 0;
  double shortfall_ = 0;
  Roughness roughness_{};
};

}  // namespace furrow::jobs::price::grid
