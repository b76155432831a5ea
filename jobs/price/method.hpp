// How a book is to be priced: the job's options other than the book.
#pragma once

#include <optional>

#include "furrow/options.hpp"
#include "price/tally.hpp"

namespace furrow::jobs::price {

struct Method {
  Method() = default;
  /// Throws InputError.
  explicit Method(Options& options);

  bool single_precision = false;
  bool sobol = false;
  bool antithetic = false;
  bool control = false;
  bool greeks = false;
  bool lower_bound = false;  ///< Whether a regression skips its dual bound.
  u64 seed = 1;
  std::optional<u64> steps_per_year;  ///< Nothing: each row chooses.
  std::optional<double> target_error;
  u64 samples = 0;  ///< In each replicate.

  [[nodiscard]] bool is_plain() const { return !sobol && !antithetic && !control && !greeks; }
  [[nodiscard]] u32 replicates() const { return sobol ? sobol_replicates : 1; }
  [[nodiscard]] u32 twins() const { return antithetic ? 2 : 1; }
  [[nodiscard]] TallyLayout layout() const {
    return {greeks ? int{all_series} : is_plain() ? 1 : controlled_series, replicates()};
  }
  [[nodiscard]] u64 all_samples() const { return samples * replicates(); }
  /// --paths, rounded up to whole samples in every replicate.
  [[nodiscard]] u64 paths() const { return all_samples() * twins(); }
};

std::vector<Option> method_options();

}  // namespace furrow::jobs::price
