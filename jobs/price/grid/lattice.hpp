// The values on one grid at one time, and what a date does to them.
#pragma once

#include "price/grid/march.hpp"

namespace furrow::jobs::price::grid {

/// Where the nodes lie in y.
struct Frame {
  double middle;  ///< That of the node count / 2.
  double spacing;
};

/// The value at the middle node, and its first two derivatives by the node's factor.
struct Centre {
  double value;
  double slope;
  double curvature;
  double time_value;
  bool is_exercised;
  bool is_surely_exercised;  ///< Whether both its neighbours are too.
};

/// The kink where a dividend takes the whole price: the first and second differences beyond it.
struct WipeOut {
  double rise;
  double bend;
};

/// What to add to max(0, z) at the whole numbers z + k, so that sums over them of its product with a smooth
/// function equal the integrals, to the fourth order. It is the ramp's mean under the kernel of cubic
/// interpolation, less the ramp (as in Kreiss, Thomée and Widlund, 1970).
FURROW_INLINE double kink_mending(double z) {
  const auto part = [](double room) FURROW_INLINE_LAMBDA {
    const double left = greater(room, 0.0);
    return left * left * left * fma(left * left, 1.0 / 120, -1.0 / 36);
  };
  return part(2 - ::fabs(z)) - 4 * part(1 - ::fabs(z));
}

class Lattice {
 public:
  /// Over a wider spacing, a payoff is far from straight.
  static constexpr double widest_mended = 0.5;

  Frame frame{};

  FURROW_INLINE void start(int count, const Frame& first) {
    count_ = count;
    held_ = count / members;
    for_each_slot(held_, [&](int slot) FURROW_INLINE_LAMBDA { values_[slot] = 0; });
    lay(first);
  }

  FURROW_INLINE void take(const Steps& steps, bool exercises) {
    if (exercises) return march<true>(steps, values_, factors_, spare_, held_);
    march<false>(steps, values_, factors_, spare_, held_);
  }

  /// `mends` is for a kink that the steps to come will smooth.
  FURROW_INLINE void exercise(const Line& payoff, bool mends) {
    if (!mends) {
      return for_each_slot(held_, [&](int slot) FURROW_INLINE_LAMBDA {
        values_[slot] = greater(values_[slot], payoff.at(factors_[slot]));
      });
    }
    Nodes& gains = spare_;
    for_each_slot(held_, [&](int slot) FURROW_INLINE_LAMBDA {
      gains[slot] = payoff.at(factors_[slot]) - values_[slot];
    });
    gains.fetch_neighbours(held_);
    for_each_slot(held_, [&](int slot) FURROW_INLINE_LAMBDA {
      const double slope = fma(::fabs(gains[slot + 1] - gains[slot - 1]), 0.5, tiny);
      const double mending = slope * kink_mending(gains[slot] / slope);
      const double exercised = greater(values_[slot], payoff.at(factors_[slot]));
      values_[slot] = exercised + (gains[slot - 2] * gains[slot + 2] < 0 ? mending : 0);
    });
  }

  /// Moves to the grid of the time just before a dividend, which may be 0. A put is worth `at_zero` once the
  /// price is 0.
  FURROW_INLINE WipeOut undo_drop(const Frame& before, double drop, bool is_call, double at_zero,
                                  bool mends) {
    const double side = is_call ? -1 : 1;
    values_.fetch_neighbours(held_);
    const auto after_drop = [&](double y) FURROW_INLINE_LAMBDA {
      const double place = (y - frame.middle) / frame.spacing + count_ / 2;
      const double found = interpolated(place);
      // Under the lowest price, a value is linear in the price, and so is constant in shares.
      return is_call || place >= 0 ? found : fma(found - at_zero, exp(place * frame.spacing), at_zero);
    };
    const double wiped_out = side * log_of_moderate(greater(drop, tiny));
    Array<double, 2> rises;
    FURROW_UNROLL
    for (int place = 0; place < 2; ++place) {
      const double away = (place + 1) * before.spacing;
      const double value = after_drop(wiped_out + side * log_of_moderate(away));
      rises[place] = is_call ? value * away : value - at_zero;
    }

    for (int slot = 0; slot < held_; ++slot) {
      const double y = y_of(before, node_at(slot));
      const double share_left = greater(1 - drop * exp(-side * y), tiny);
      const double value = after_drop(y + side * log_of_moderate(share_left)) * (is_call ? share_left : 1);
      spare_[slot] = fma(mends ? rises[0] : 0, kink_mending((y - wiped_out) / before.spacing), value);
    }
    for_each_slot(held_, [&](int slot) FURROW_INLINE_LAMBDA { values_[slot] = spare_[slot]; });
    lay(before);
    return {rises[0], rises[1] - 2 * rises[0]};
  }

  /// A second derivative jumps at a boundary, so only nodes on the middle's side of one have a say.
  FURROW_INLINE Centre centre(const Line& payoff, bool exercises) {
    values_.fetch_neighbours(held_);
    const Array<double, 5> values = values_.around(count_ / 2, held_);
    Array<double, 5> factors;
    Array<int, 5> exercised;
    FURROW_UNROLL
    for (int place = 0; place < 5; ++place) {
      constexpr double rounding = 1e-12;
      factors[place] = exp((place - 2) * frame.spacing);
      exercised[place] =
          exercises && values[place] - payoff.at(factors[place]) <= rounding * payoff.cash ? 1 : 0;
    }
    Centre centre{.value = values[2],
                  .slope = -payoff.assets,
                  .curvature = 0,
                  .time_value = values[2] - payoff.at(1),
                  .is_exercised = exercised[2] != 0,
                  .is_surely_exercised = exercised[1] + exercised[2] + exercised[3] == 3};
    if (centre.is_exercised) {
      centre.value = payoff.at(1);
      return centre;
    }

    // Newton's divided differences: that of order k from the node at `place` on.
    Array<Array<double, 5>, 5> divided{{values}};
    FURROW_UNROLL
    for (int order = 1; order < 5; ++order) {
      FURROW_UNROLL
      for (int place = 0; place < 5 - order; ++place) {
        divided[order][place] = (divided[order - 1][place + 1] - divided[order - 1][place]) /
                                (factors[place + order] - factors[place]);
      }
    }
    const double down = 1 - factors[1];
    const double up = 1 - factors[3];
    if (exercised[1] != 0) {
      centre.slope = fma(divided[2][2], up, divided[1][2]);
      centre.curvature = 2 * divided[2][2];
    } else if (exercised[3] != 0) {
      centre.slope = fma(divided[2][0], down, divided[1][1]);
      centre.curvature = 2 * divided[2][0];
    } else {
      const bool is_clear = exercised[0] + exercised[4] == 0;
      const double fourth = is_clear ? divided[4][0] : 0;
      const double third = is_clear ? fma(fourth, 1 - factors[0], divided[3][0]) : 0;
      centre.slope = divided[1][1] + down * fma(third, up, divided[2][1]);
      centre.curvature = 2 * (divided[2][1] + third * (down + up) + fourth * down * up);
    }
    return centre;
  }

 private:
  [[nodiscard]] FURROW_INLINE int node_at(int slot) const { return own_member() * held_ + slot; }
  [[nodiscard]] FURROW_INLINE double y_of(const Frame& own, int node) const {
    return fma(node - count_ / 2, own.spacing, own.middle);
  }

  FURROW_INLINE void lay(const Frame& next) {
    frame = next;
    for_each_slot(held_, [&](int slot) FURROW_INLINE_LAMBDA {
      factors_[slot] = exp(y_of({0, next.spacing}, node_at(slot)));
    });
  }

  /// By the cubic through four nodes, at a place in their numbers. Past an end it is the end's value.
  [[nodiscard]] FURROW_INLINE double interpolated(double place) const {
    const double inside = greater(0.0, lesser(place, count_ - 1.0));
    const int node = greater(1, lesser(static_cast<int>(inside), count_ - 3));
    const double past = inside - node;
    const Array<double, 5> values = values_.around(node, held_);
    const double rise = values[3] - values[2];
    const double bend = rise - (values[2] - values[1]);
    const double next_bend = values[4] - values[3] - rise;
    const double mean_bend = fma((past + 1) * (1.0 / 3), next_bend - bend, bend);
    return fma(past, fma((past - 1) / 2, mean_bend, rise), values[2]);
  }

  int count_ = 0;
  int held_ = 0;  ///< By each member.
  Nodes values_;
  Nodes factors_;
  Nodes spare_;
};

}  // namespace furrow::jobs::price::grid
