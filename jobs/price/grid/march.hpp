// The explicit steps back in time, where nearly all of the work is.
#pragma once

#include "price/grid/nodes.hpp"

namespace furrow::jobs::price::grid {

/// `cash` - `assets` × a node's own factor, e^(its distance from the middle).
struct Line {
  double cash;
  double assets;

  [[nodiscard]] FURROW_INLINE double at(double factor) const { return fma(-assets, factor, cash); }
};

/// Equal steps, from the latest.
///
/// A plain maximum of holding and exercising puts the boundary on a node, which costs up to a quarter of the
/// time value that a node has one spacing from it. A third candidate, a blend of the two plus a share of the
/// interest that exercise earns in a step, makes that loss 0 on average and a third as uneven.
struct Steps {
  // The line nearest to what a step must add, for the time value to stay the parabola that it is beside a
  // boundary at rest, wherever that lies between two nodes.
  static constexpr double held_in_blend = 0.86;
  static constexpr double interest_in_blend = 0.2454;

  int count;
  double side_weight;  ///< Both are discounted.
  double own_weight;
  double shift;  ///< What a step multiplies the nodes' prices by.
  Line payoff;
  Line blend;  ///< Without the value of holding.

  FURROW_INLINE void shift_nodes() {
    payoff.assets *= shift;
    blend.assets *= shift;
  }

  template <bool Exercises>
  [[nodiscard]] FURROW_INLINE double earlier(double below, double own, double above, double factor) const {
    const double held = fma(side_weight, below + above, own_weight * own);
    if constexpr (!Exercises) return held;
    return greater(greater(held, payoff.at(factor)), fma(held_in_blend, held, blend.at(factor)));
  }

  /// Steps a run of nodes in place.
  template <bool Exercises, int Held>
  FURROW_INLINE void take(double below, Array<double, Held>& values, double above,
                          const Array<double, Held>& factors) const {
    FURROW_UNROLL
    for (int slot = 0; slot < Held; ++slot) {
      const double own = values[slot];
      values[slot] =
          earlier<Exercises>(below, own, slot + 1 < Held ? values[(slot + 1) % Held] : above, factors[slot]);
      below = own;
    }
  }
};

template <int Held>
FURROW_INLINE Array<double, Held> run_of(const Nodes& nodes, int first) {
  Array<double, Held> run;
  FURROW_UNROLL
  for (int slot = 0; slot < Held; ++slot) run[slot] = nodes[first + slot];
  return run;
}

template <int Held>
FURROW_INLINE void put_run(const Array<double, Held>& run, Nodes& nodes, int first) {
  FURROW_UNROLL
  for (int slot = 0; slot < Held; ++slot) nodes[first + slot] = run[slot];
}

template <bool Exercises, int Held>
FURROW_INLINE void march_in_registers(Steps steps, Nodes& values, const Nodes& factors) {
  Array<double, Held> run = run_of<Held>(values, 0);
  const Array<double, Held> own_factors = run_of<Held>(factors, 0);
  for (int step = 0; step < steps.count; ++step) {
    steps.shift_nodes();
    steps.take<Exercises>(from_below(run[Held - 1], run[0]), run, from_above(run[0], run[Held - 1]),
                          own_factors);
  }
  put_run(run, values, 0);
}

/// For more nodes than a thread's registers hold.
template <bool Exercises, int Run>
FURROW_INLINE void march_in_runs(Steps steps, Nodes& values, const Nodes& factors, int held) {
  for (int step = 0; step < steps.count; ++step) {
    steps.shift_nodes();
    double below = from_below(values[held - 1], values[0]);
    values[held] = from_above(values[0], values[held - 1]);
    for (int first = 0; first < held; first += Run) {
      Array<double, Run> run = run_of<Run>(values, first);
      const double last = run[Run - 1];
      steps.take<Exercises>(below, run, values[first + Run], run_of<Run>(factors, first));
      put_run(run, values, first);
      below = last;
    }
  }
}

template <bool Exercises>
FURROW_INLINE void march_in_vectors(Steps steps, Nodes& values, const Nodes& factors, Nodes& spare,
                                    int held) {
  Nodes* from = &values;
  Nodes* to = &spare;
  for (int step = 0; step < steps.count; ++step) {
    steps.shift_nodes();
    Nodes& later = *from;
    Nodes& now = *to;
    later[-1] = later[0];
    later[held] = later[held - 1];
    for_each_slot(held, [&](int slot) FURROW_INLINE_LAMBDA {
      now[slot] = steps.earlier<Exercises>(later[slot - 1], later[slot], later[slot + 1], factors[slot]);
    });
    from = &now;
    to = &later;
  }
  if (from != &values)
    for_each_slot(held, [&](int slot) FURROW_INLINE_LAMBDA { values[slot] = spare[slot]; });
}

/// Each member holds a power of two of the nodes. The three ways do the same arithmetic.
template <bool Exercises>
FURROW_INLINE void march(const Steps& steps, Nodes& values, const Nodes& factors, Nodes& spare, int held) {
  if constexpr (members == 1) {
    march_in_vectors<Exercises>(steps, values, factors, spare, held);
  } else {
    switch (held) {
      case 1:
        return march_in_registers<Exercises, 1>(steps, values, factors);
      case 2:
        return march_in_registers<Exercises, 2>(steps, values, factors);
      case 4:
        return march_in_registers<Exercises, 4>(steps, values, factors);
      case 8:
        return march_in_registers<Exercises, 8>(steps, values, factors);
      case 16:
        return march_in_registers<Exercises, 16>(steps, values, factors);
      default:
        return march_in_runs<Exercises, 16>(steps, values, factors, held);
    }
  }
}

}  // namespace furrow::jobs::price::grid
