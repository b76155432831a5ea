// How a book is to be priced: the job's options other than the book.
#pragma once

#include <optional>

#include "furrow/options.hpp"

namespace furrow::jobs::price {

struct Method {
  /// Throws InputError.
  explicit Method(Options& options);

  bool single_precision;
  bool sobol;
  bool antithetic;
  bool control;
  bool greeks;
  u64 seed;
  u64 steps_per_year;
  std::optional<double> target_error;
  u64 samples;  ///< In each replicate.

  [[nodiscard]] u32 replicates() const;
  [[nodiscard]] u32 twins() const { return antithetic ? 2 : 1; }
  /// --paths, rounded up to whole samples in every replicate.
  [[nodiscard]] u64 paths() const { return samples * replicates() * twins(); }
};

std::vector<Option> method_options();

}  // namespace furrow::jobs::price
