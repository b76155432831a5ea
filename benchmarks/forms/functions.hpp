// The functions whose rates benchmarks/forms.py compares.
#pragma once

#include <furrow/function.hpp>

/// examples/slab, a flight at a time.
struct SteppedSlab {
  double thickness;
  double albedo;

  struct State {
    double depth;
    double cosine;
  };
  using Result = furrow::Array<double, 2>;

  FURROW_INLINE State start(furrow::Random& /*random*/) const { return {0, 1}; }

  FURROW_INLINE bool step(State& state, furrow::Random& random, Result& result) const {
    state.depth -= state.cosine * furrow::log(random.uniform());
    result = {state.depth > thickness ? 1.0 : 0.0, state.depth < 0 ? 1.0 : 0.0};
    if (state.depth > thickness || state.depth < 0 || random.uniform() > albedo) return true;
    state.cosine = 2 * random.uniform() - 1;
    return false;
  }
};

/// So light that a collector's cost shows in full: the loss on a lognormal asset.
struct Loss {
  FURROW_INLINE double operator()(furrow::Random& random) const {
    return 1 - furrow::exp(0.2 * random.normal());
  }
};

template <class Collector>
struct CollectedLoss {
  Collector losses;
  using Members = furrow::Members<&CollectedLoss::losses>;

  FURROW_INLINE double operator()(furrow::Random& random) const {
    const double loss = Loss()(random);
    losses.add(loss);
    return loss;
  }
};
