// The local vols that reprice a surface (Dupire, 1994), as a table that a kernel can read.
#pragma once

#include "price/market/surface.hpp"

namespace furrow::jobs::price {

/// The price's moneyness is the logarithm of it over Outlook::forward. A cash dividend takes the same share
/// of every price as of the forward, so it leaves the moneyness as it is.
struct LocalVols {
  static constexpr u32 rows = 8;       ///< In a sheet. Each holds for an equal part of its time.
  static constexpr u32 columns = 256;  ///< Evenly spaced. The vol is linear between them, and flat beyond.

  /// From one quoted maturity, or today, to the next. The last holds beyond its end too.
  struct Sheet {
    double start;
    double end;
    double least_moneyness;
    double columns_per_unit;
  };

  std::vector<Sheet> sheets;
  std::vector<double> vols;  ///< By sheet, row and column.
  /// Names the quotes near which no local vol exists, though paths go there. Empty if there are none.
  std::string fault;
};

/// Of the asset's surface, with the outlook's bump. With `sheets`, it has those, so that two tables can be
/// subtracted.
LocalVols local_vols(const Outlook& outlook, std::span<const LocalVols::Sheet> sheets = {});

}  // namespace furrow::jobs::price
