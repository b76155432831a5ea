// The times at which something happens to a row.
#pragma once

#include "price/contract.hpp"

namespace furrow::jobs::price::multi {

struct Stop {
  /// Times that are nearer than this are the same.
  static constexpr double least_years = 1e-9;

  double time;
  bool is_date;               ///< Whether the payoff looks at the prices, after any dividend.
  bool is_needed = !is_date;  ///< Whether the market changes then, or the row ends.
  u32 date = 0;               ///< The number of dates before it.
};

/// Its dates, its ex-dates, the times at which a vol changes, and last its maturity.
std::vector<Stop> stops_of(const Contract& contract);

/// The dates on which an American is tried, other than those just before a dividend.
u32 american_dates(double maturity);

/// Null for an autocall.
const OnIndex* option_in(const Contract& contract);

}  // namespace furrow::jobs::price::multi
