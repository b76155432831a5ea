#include <furrow/monte_carlo.hpp>

#include "functions.hpp"

int main(int argc, char** argv) {
  using furrow::Histogram;
  using furrow::monte_carlo;
  using furrow::Options;
  using furrow::Quantiles;
  return furrow::run_program(
      argc, argv,
      {monte_carlo({.name = "slab"}, {"transmitted", "reflected"},
                   [](Options&) {
                     return SteppedSlab{1, 0.9};
                   }),
       monte_carlo({.name = "mean"}, {"loss"}, [](Options&) { return Loss{}; }),
       monte_carlo({.name = "histogram"}, {"loss"}, {"losses"},
                   [](Options&) { return CollectedLoss<Histogram>{Histogram(-1, 1, 100)}; }),
       monte_carlo({.name = "quantiles"}, {"loss"}, {"losses"},
                   [](Options&) { return CollectedLoss<Quantiles>{}; })});
}
