// What holds through one span of a dated row, and what happens at its end.
#pragma once

#include "price/engine/number.hpp"

namespace furrow::jobs::price {

/// Rates and vols are means over a leg. Slopes by the vol and the rate are by the bumps of the row's Pass.
struct Period {
  Number<by_vol | by_time | by_rate, double> carry;
  Number<by_vol | by_time, double> vol;  ///< Under local vol, a rough one.
  Number<by_time | by_rate, double> rate;
  // From its end to maturity.
  Number<by_rate, double> later_interest;
  double later_years;

  Number<by_rate, double> cash;  ///< The dividend at its end.
  /// The share of its variance that blurs what the payoff's kinks and jumps depend on.
  double exposure;

  // Its row of local vols.
  double least_moneyness;
  double columns_per_unit;
  u32 vol_row;

  bool fixes;  ///< Whether each leg ends on a fixing, which comes after the dividend.
};

/// Neighbouring rows of a table of local vols, in a book's pool. Its other rows are 0.
struct Strip {
  u64 start = 0;
  u32 first_row = 0;
  u32 rows = 0;
};

enum VolTable : int { own_vols, higher_spot_vols, lower_spot_vols, vol_slopes, rate_slopes, vol_tables };
/// The relative move of the spot between those tables.
inline constexpr double table_spot_step = 1.0 / 256;

}  // namespace furrow::jobs::price
