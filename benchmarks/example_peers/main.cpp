// The examples of examples/python as C++ jobs, for benchmarks/python_examples.py.
#include <furrow/monte_carlo.hpp>
#include <furrow/search.hpp>

#include "functions.hpp"

namespace {

using furrow::Option;
using furrow::Options;

Slab slab(Options& options) {
  return {options.real("thickness", 0, 100), options.real("albedo", 0, 1), furrow::Histogram(0, 2, 100)};
}

BitErrors bit_errors(Options& options) {
  return {std::sqrt(0.5 / std::pow(10, options.real("snr_db", -100, 100) / 10))};
}

CreditLoss credit_loss(Options& options) {
  const double correlation = options.real("correlation", 0, 1);
  return {options.array(options.reals("exposures", 0, 1e9)),
          options.array(options.reals("thresholds", -9, 9)), std::sqrt(correlation),
          std::sqrt(1 - correlation)};
}

HighBits high_bits(Options& options) { return {options.count("low")}; }

}  // namespace

int main(int argc, char** argv) {
  const std::vector<Option> portfolio = {{.name = "exposures", .kind = Option::Kind::list},
                                         {.name = "thresholds", .kind = Option::Kind::list},
                                         {.name = "correlation"}};
  return furrow::run_program(
      argc, argv,
      {furrow::monte_carlo({.name = "slab", .options = {{.name = "thickness"}, {.name = "albedo"}}},
                           {"transmitted", "reflected"}, {"depths"}, slab),
       furrow::monte_carlo({.name = "bit_errors", .options = {{.name = "snr_db"}}}, {"value"}, bit_errors),
       furrow::monte_carlo({.name = "credit_loss", .options = portfolio}, {"value"}, {"losses"}, credit_loss),
       furrow::search({.name = "pyramids", .options = {{.name = "low"}}}, high_bits)});
}
