#include <random>

#include "baseline.hpp"
#include "collatz/collatz.hpp"
#include "slab/slab.hpp"

namespace furrow::bench {
namespace {

constexpr u64 batch = 100'000;

Work european(u64 scale) {
  std::mt19937_64 engine(1);
  std::normal_distribution<double> normal;
  double sum = 0;
  for (u64 path = 0; path < scale * batch; ++path)
    sum += std::max(spot * std::exp(rate - vol * vol / 2 + vol * normal(engine)) - strike, 0.0);
  const auto paths = static_cast<double>(scale * batch);
  return {paths, std::exp(-rate) * sum / paths};
}

/// A bare loop over the first `scale` batches of indices, with the instructions that furrow uses.
template <class Term>
Work mean_of(u64 scale, const Term& term) {
  double sum = 0;
  vectorised([&] {
    for (u64 index = 0; index < scale * batch; ++index) sum += term(index);
  });
  return {static_cast<double>(scale * batch), sum / static_cast<double>(scale * batch)};
}

Work slab(u64 scale) {
  return mean_of(scale, [function = Slab{thickness, albedo}, key = u64{slab_key}](u64 index) {
    Random random(key, index);
    const Array<double, 2> values = function(random);
    return values[0] + values[1];
  });
}

Work collatz(u64 scale) {
  return mean_of(scale, [predicate = TakesLong{collatz_steps}](u64 index) {
    return predicate(collatz_start + index) ? 1.0 : 0.0;
  });
}

}  // namespace

Baselines plain_cpu_baselines() {
  return {{"cpu-european", european}, {"cpu-slab", slab}, {"cpu-collatz", collatz}};
}

}  // namespace furrow::bench
