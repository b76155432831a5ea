#pragma once

#include <array>
#include <furrow/function.hpp>

/// A walk that stops by chance, and so adds to a bin several times, or never. Steps take 3 words or 5.
struct Walk {
  double stop;
  double scale;
  double spread;  ///< Of the logarithms of `ends`.
  double weight;
  furrow::i64 most_steps;
  furrow::Histogram visits;
  furrow::WeightedHistogram charges;
  furrow::Quantiles ends{};
  furrow::WeightedQuantiles places{};
  furrow::Fault fault{};
  using Members = furrow::Members<&Walk::visits, &Walk::charges, &Walk::ends, &Walk::places, &Walk::fault>;
  static constexpr std::array fault_messages = {"the walk is too long"};

  struct State {
    double place;
    furrow::i64 steps;
  };
  using Result = furrow::Array<double, 2>;

  FURROW_INLINE State start(furrow::Random& random) const { return {random.uniform() - 0.5, 0}; }

  FURROW_INLINE bool step(State& state, furrow::Random& random, Result& result) const {
    if (++state.steps > most_steps) fault.raise(1);
    state.place += 2 * random.uniform() - 1;
    const double share = random.uniform();
    if (share < 0.25) {
      state.place += random.uniform();
      visits.add(state.place);
      state.place -= random.uniform();
    }
    visits.add(state.place);
    charges.add(state.place, weight * (share - 0.25));
    places.add(scale * state.place, weight * share);
    if (random.uniform() >= stop) return false;
    ends.add(share < 0.1 ? 0 : scale * state.place * furrow::exp(spread * (share - 0.5)));
    result = {state.place, static_cast<double>(state.steps)};
    return true;
  }
};
