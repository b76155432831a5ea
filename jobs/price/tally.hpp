// Where a row's sums lie in its tally.
#pragma once

#include "furrow/fixed_sum.hpp"

namespace furrow::jobs::price {

/// What a sample gives. The control has its known mean taken off. Delta is times the spot and gamma times its
/// square, and theta is by a longer life.
enum SeriesPlace : int {
  price_series,
  control_series,
  delta_series,
  gamma_series,
  vega_series,
  theta_series,
  rho_series,
  all_series
};

inline constexpr int controlled_series = control_series + 1;
inline constexpr u32 sobol_replicates = 64;

/// The sums of one set of paths. A book with a bias to check has two sets in each tally.
struct TallyLayout {
  int series;  ///< It has the first so many.
  u32 replicates;

  static constexpr u64 paths = 0;
  /// Of the price and the control.
  static constexpr u64 products = 1 + 2 * FixedSum::words;

  FURROW_INLINE static constexpr u64 sum(int which) {
    return which == price_series ? 1 : 1 + static_cast<u64>(2 * which + 1) * FixedSum::words;
  }
  FURROW_INLINE static constexpr u64 squares(int which) { return sum(which) + FixedSum::words; }
  /// The words before the replicates' own.
  FURROW_INLINE static constexpr u64 pooled_words(int series) { return series == 1 ? products : sum(series); }

  /// With several replicates, each has its count of samples and its sum of each series.
  [[nodiscard]] FURROW_INLINE u64 replicate_count(u32 replicate) const {
    return pooled_words(series) + replicate * (1 + static_cast<u64>(series) * FixedSum::words);
  }
  [[nodiscard]] FURROW_INLINE u64 replicate_sum(u32 replicate, int which) const {
    return replicate_count(replicate) + 1 + static_cast<u64>(which) * FixedSum::words;
  }
  [[nodiscard]] FURROW_INLINE u64 words() const { return replicate_count(replicates > 1 ? replicates : 0); }
};

/// Which kernel has a case, and its place among those of that kernel's solver.
struct Seat {
  // Where each solver's numbers begin.
  static constexpr u32 flat_paths = 0;
  static constexpr u32 dated_paths = 8;
  static constexpr u32 assets = 16;
  static constexpr u32 grids = 24;
  static constexpr u32 implicit_grids = 28;
  static constexpr u32 european = 31;
  static constexpr u32 last_place = (1U << 27) - 1;

  u32 place : 27;
  u32 kernel : 5;
};

}  // namespace furrow::jobs::price
