// A row on several assets, or an autocall, as the kernels read it.
#pragma once

#include "price/assets/normal_table.hpp"
#include "price/engine/path_row.hpp"
#include "price/engine/sobol_table.hpp"
#include "price/market/dupire.hpp"
#include "price/tally.hpp"

namespace furrow::jobs::price::multi {

/// An asset's logarithm depends on its own spot, vol and dividends alone, so one slope serves for each
/// asset's.
inline constexpr u32 by_dividend = 1U << 12;
inline constexpr u32 all_slopes = by_spot | by_vol | by_time | by_rate | by_dividend;
inline constexpr u32 money_slopes = by_time | by_rate;

/// The number, without its slopes unless Greeks are wanted.
template <bool Greeks, class T>
FURROW_INLINE const auto& taken(const T& number) {
  if constexpr (Greeks) {
    return number;
  } else {
    return number.value;
  }
}

/// From one date, dividend or change of vol to the next. A level is the index, or its logarithm unless it is
/// a sum, times NoteTerms::up.
struct Period {
  Dual<by_time, double> years;
  Dual<money_slopes, double> discount;  ///< From its end to today.
  double root_years;
  double end;
  double steps;       ///< That it wants, at level 0.
  double call_level;  ///< At or above it, the note ends.
  double coupon_level;
  Array<double, 3> edges;  ///< The levels at which the payoff jumps.
  /// For a note, 1 over the level's deviation between dates. With early exercise, 1 over about what the index
  /// may still move.
  double per_spread;
  u32 edge_count;
  u32 date;  ///< The number of dates before its end.
  bool is_date;
  bool opens;  ///< Whether it is the first that takes time.
};

/// One asset in one period.
struct Leg {
  Dual<all_slopes, double> carry;  ///< The growth of its forward's logarithm.
  Dual<by_vol, double> vol;
  Dual<by_dividend, double> cash;  ///< Paid at its end.
  // Under local vol.
  double least_moneyness;
  double columns_per_unit;
  u64 first_column;
};

struct AssetTerms {
  /// The logarithm of its spot, or for an autocall of its performance.
  double start;
  double weight;
  double drift;  ///< Of that logarithm, if it is steady.
  Dual<by_vol, double> vol;
  Heston heston;
  double per_xi;
  double rho_rest;  ///< The root of 1 - rho².
  double fx_covariance;
  double first_carry;
  double yield_mark;  ///< Its dividends beside the other assets', from -1 to 1.
  double jitter;      ///< The deviation of its start, on the paths that fit a policy.
  /// Where its local vols start in AssetBook::vols, and then their slopes, in the order of the bits.
  u64 table;
  Array<u64, slope_count<all_slopes>> slope_tables;

  static constexpr u64 no_table = ~u64{0};
};

/// An autocall, or an option that a barrier may knock out or in.
struct NoteTerms {
  double up;          ///< 1, or -1 for a barrier below.
  double redemption;  ///< Paid when it is called or knocked out.
  double coupon;
  double memory;  ///< 1 or 0.
  double missed_coupons;
  double knock_in_level;
  double per_put_strike;
  double rebate_at_maturity;
  bool is_autocall;
  bool knocks_in;
};

/// A row with early exercise has units that fit its policy, a stage for each knot; then those of its dual
/// bound; and then those that price it.
struct ExercisePlan {
  static constexpr int functions = 26;
  /// The upper triangle of the normal equations, each of its rows followed by its right side.
  static constexpr u32 knot_words = functions * (functions + 3) / 2;
  static constexpr u64 knot_units = 512;
  /// Those sums are whole numbers of 1 over this.
  static constexpr double resolution = 0x1p28;
  // The dual bound's words.
  static constexpr u32 gap_count = 0;
  static constexpr u32 gap_sum = 1;
  static constexpr u32 gap_squares = gap_sum + FixedSum::words;
  static constexpr u32 gap_words = gap_squares + FixedSum::words;

  u64 first_coefficient;  ///< In Launch::parameters, which has `functions` for each date.
  u32 first_knot;  ///< In AssetBook::knots, which has each one's period among the fit's. The latest is the
                   ///< first.
  u32 knots;
  // The fit's periods and legs, which may leave out some dates. From the row's first.
  u32 first_fit_period;
  u32 fit_periods;
  u32 dates;
  u32 outer_paths;
  u32 most_inner_batches;
  double index_size;    ///< Turns a spread of the index into one of logarithms.
  double per_variance;  ///< 1 over the index's usual mark of variance.

  [[nodiscard]] FURROW_INLINE u64 fit_units() const { return knots * knot_units; }
  [[nodiscard]] FURROW_INLINE u64 units_before_pricing() const { return fit_units() + outer_paths; }
};

/// Where the Greeks lie among a row's series. The spot's are by its relative change.
struct GreekSeries {
  enum OfAsset : u32 { delta, gamma, vega, dividend, each_asset };
  static constexpr u32 theta = 0;
  static constexpr u32 rho = 1;
  static constexpr u32 most = 2 + each_asset * most_assets;
  static constexpr u32 words = 2 * FixedSum::words;

  FURROW_INLINE static constexpr u32 of(u32 asset, OfAsset greek) { return 2 + each_asset * asset + greek; }
  FURROW_INLINE static constexpr u32 first_correlation(u32 assets) { return of(assets, delta); }
};

struct AssetRow {
  enum Dynamics : std::uint8_t { lognormal, heston, local_vol };
  /// Added to the key. The first three are those of Grid::Use.
  enum Stream : u64 { fit_stream = 3, outer_stream, inner_stream, edge_stream };

  u64 key;
  u64 samples;
  u64 first_leg;     ///< They go by period, and then by asset.
  u64 first_factor;  ///< In AssetBook::matrices. A square one's inverse follows it.
  u32 first_period;
  u32 periods;
  u32 first_asset;
  u32 assets;
  u32 greek_series;
  int partner;  ///< As Pass::pairing.

  double strike;
  double sign;
  NoteTerms note;
  ExercisePlan exercise;

  double bound;  ///< Of a unit's sums.
  FixedSum sum;
  FixedSum sum_of_squares;
  Units units;
  Levels levels;
  Grid::Use check;  ///< Grid::price: it has no bias to check.
  Index index;
  Dynamics dynamics;

  [[nodiscard]] FURROW_INLINE Grid grid(u32 level, Grid::Use use) const {
    return {levels.more_bits == 0 ? 0 : static_cast<double>(1U << level), use, false};
  }

  // A tally has the price's sums and its check's, then the Greeks' and their check's, then the dual bound's,
  // and then each knot's.

  [[nodiscard]] FURROW_INLINE u32 sets() const { return check == Grid::price ? 1 : 2; }
  [[nodiscard]] FURROW_INLINE u64 greek_word(const TallyLayout& layout, u32 set, u32 series) const {
    return sets() * layout.words() + u64{set * greek_series + series} * GreekSeries::words;
  }
  [[nodiscard]] FURROW_INLINE u64 gap_word(const TallyLayout& layout) const {
    return greek_word(layout, sets(), 0);
  }
  [[nodiscard]] FURROW_INLINE u64 knot_word(const TallyLayout& layout, u32 knot) const {
    return gap_word(layout) + ExercisePlan::gap_words + u64{knot} * ExercisePlan::knot_words;
  }
};

FURROW_INLINE u32 steps_in(const Period& period, const Grid& grid) {
  Span span{};
  span.steps = period.steps;
  return period.steps == 0 ? 1 : grid.steps_in(span);
}

/// From Seat::assets. The next one up has Greeks.
enum KernelNumber : u32 {
  steady_notes = Seat::assets,
  stepped_notes = steady_notes + 2,
  exercises = stepped_notes + 2
};

struct AssetBook {
  const Seat* seats;
  const AssetRow* rows;
  const Period* periods;
  const Leg* legs;
  const AssetTerms* assets;
  const double* matrices;
  const double* vols;
  const u32* knots;
  const double* coefficients;  ///< The launch's parameters.
  SobolTables tables;          ///< Null for pseudo-random numbers.
  NormalTable normals;
  TallyLayout layout;
  u32 twins;
  u32 kernel;

  /// Null unless the unit is this kernel's.
  [[nodiscard]] FURROW_INLINE const AssetRow* row_of(Unit unit) const {
    const Seat seat = seats[unit.group];
    return seat.kernel == kernel ? rows + seat.place : nullptr;
  }
};

}  // namespace furrow::jobs::price::multi
