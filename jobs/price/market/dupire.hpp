// The local vols that reprice a surface (Dupire, 1994), as a table that a kernel can read.
#pragma once

#include "price/market/surface.hpp"

namespace furrow::jobs::price {

/// One row of a table, on the host or on a device.
struct VolRow {
  static constexpr u32 columns = 512;

  const double* vols;
  double least_moneyness;
  double columns_per_unit;

  /// The same in every table that has the same sheets.
  struct Place {
    u32 column;
    double share;     ///< Of the way to the next column.
    double per_unit;  ///< Its derivative by the moneyness: 0 beyond the ends.
  };

  [[nodiscard]] FURROW_INLINE Place place_of(double moneyness) const {
    constexpr double last = columns - 1;
    const double free = (moneyness - least_moneyness) * columns_per_unit;
    const double held = free > 0 ? (free < last ? free : last) : 0;
    const int column = static_cast<int>(held < last - 1 ? held : last - 1);
    return {static_cast<u32>(column), held - column, held == free ? columns_per_unit : 0};
  }

  [[nodiscard]] FURROW_INLINE double vol(Place place) const {
    return fma(place.share, rise(place), vols[place.column]);
  }
  /// By the moneyness.
  [[nodiscard]] FURROW_INLINE double slope(Place place) const { return rise(place) * place.per_unit; }

  [[nodiscard]] FURROW_INLINE double vol(double moneyness) const { return vol(place_of(moneyness)); }
  [[nodiscard]] FURROW_INLINE double slope(double moneyness) const { return slope(place_of(moneyness)); }

 private:
  [[nodiscard]] FURROW_INLINE double rise(Place place) const {
    return vols[place.column + 1] - vols[place.column];
  }
};

/// The price's moneyness is the logarithm of it over Outlook::forward. A cash dividend takes the same share
/// of every price as of the forward, so it leaves the moneyness as it is.
struct LocalVols {
  static constexpr u32 rows = 8;  ///< In a sheet. Each holds for an equal part of its time.
  /// Evenly spaced. The vol is linear between them, and flat beyond.
  static constexpr u32 columns = VolRow::columns;

  /// Each starts where the one before ends, or today. Every quoted maturity ends one. The last row of the
  /// last holds beyond its end too.
  struct Sheet {
    double start;
    double end;
    double least_moneyness;
    double columns_per_unit;

    [[nodiscard]] double start_of(u32 row) const {
      return row == rows ? end : start + (end - start) * row / rows;
    }
    [[nodiscard]] double moneyness_of(u32 column) const {
      return least_moneyness + column / columns_per_unit;
    }
  };

  std::vector<Sheet> sheets;
  std::vector<double> vols;  ///< By sheet, row and column.
  /// Names the quotes near which no local vol exists, though paths go there. Empty if there are none.
  std::string fault;

  /// Among the rows of all sheets, the one that holds from the time on. Its vols start at `columns` times
  /// this.
  [[nodiscard]] std::size_t row_number(double time) const;
  /// With `copy`, it reads that copy of `vols`, which may be on a device.
  [[nodiscard]] VolRow row_at(double time, const double* copy = nullptr) const;
  /// The times strictly between today and the maturity at which a row starts, ascending.
  [[nodiscard]] std::vector<double> changes_until(double maturity) const;
};

/// Of the asset's surface, with the outlook's bump. With the `sheets` of another table of that surface, it
/// has those, so that two tables can be subtracted, and it looks for no fault.
LocalVols local_vols(const Outlook& outlook, std::span<const LocalVols::Sheet> sheets = {});

/// The same, made once for all the rows and threads that share a market. A table with a bump has the sheets
/// of the one with none.
std::shared_ptr<const LocalVols> shared_local_vols(const Setting& setting, std::size_t asset, Bump bump = {});

/// The derivative of each of those vols, at its moneyness, by the size of the bump. The bump's own size does
/// not count.
std::shared_ptr<const LocalVols> shared_local_vol_slopes(const Setting& setting, std::size_t asset,
                                                         Bump bump);

}  // namespace furrow::jobs::price
