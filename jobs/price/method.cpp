#include "price/method.hpp"

#include "price/engine/span.hpp"
#include "price/european_kernel.hpp"

namespace furrow::jobs::price {

Method::Method(Options& options)
    : single_precision(options.choice("precision", {"f64", "f32"}) == "f32"),
      sobol(options.choice("sampler", {"pseudo", "sobol"}) == "sobol"),
      antithetic(options.flag("antithetic")),
      control(options.flag("control")),
      greeks(options.flag("greeks")),
      seed(options.seed("seed")) {
  if (options.has("steps-per-year")) steps_per_year = options.count("steps-per-year", 1, most_steps);
  // Read only where it is given, so that it is no part of other jobs' identity.
  if (options.has("lower-bound")) lower_bound = options.flag("lower-bound");
  // A replicate has 2^32 Sobol points.
  const u64 most_paths = sobol ? u64{replicates()} << 32 : FixedSum::max_terms * EuropeanBook::unit_samples;
  const u64 paths = options.count_or_product("paths", "n-samples-per-thread", "n-threads-per-option",
                                             u64{2} * twins(), most_paths);
  samples = blocks_for(paths, u64{replicates()} * twins());
  if (options.has("target-error")) target_error = options.real("target-error", 1e-15, 1e15);
}

std::vector<Option> method_options() {
  using Kind = Option::Kind;
  using Role = Option::Role;
  return {
      {.name = "paths",
       .placeholder = "N",
       .help = "Paths for each option; or give the next two",
       .role = Role::size},
      {.name = "n-samples-per-thread",
       .placeholder = "N",
       .help = "One factor of the paths",
       .fallback = "1000",
       .role = Role::shorthand,
       .excludes = {"paths"}},
      {.name = "n-threads-per-option",
       .placeholder = "N",
       .help = "The other factor",
       .fallback = "10000",
       .role = Role::shorthand,
       .excludes = {"paths"}},
      {.name = "target-error",
       .placeholder = "E",
       .help = "Stop each option at this standard error, or at --paths",
       .role = Role::size},
      {.name = "greeks",
       .help = "Add delta, gamma, vega, theta and rho, with their errors",
       .kind = Kind::flag},
      {.name = "sampler",
       .placeholder = "pseudo|sobol",
       .help = "sobol is best with a power of two for --paths",
       .fallback = "pseudo"},
      {.name = "antithetic", .help = "Pair each path with its mirror image", .kind = Kind::flag},
      {.name = "control", .help = "Correct each price by a quantity whose mean is known", .kind = Kind::flag},
      {.name = "lower-bound",
       .help = "For early exercise on several assets, skip the slow upper bound",
       .kind = Kind::flag},
      {.name = "steps-per-year",
       .placeholder = "N",
       .help = "Fix the steps of rows that cannot be simulated exactly; by default each chooses its own"},
      {.name = "seed", .placeholder = "N", .help = "Seed of the random numbers", .fallback = "1"},
      {.name = "precision",
       .placeholder = "f64|f32",
       .help = "f32 is faster for plain Europeans, but repeats on one kind of device only",
       .fallback = "f64"},
  };
}

}  // namespace furrow::jobs::price
