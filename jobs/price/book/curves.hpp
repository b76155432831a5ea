// What a row has by time: rates, dividends and vols. Each is its own figure, its own curve, or the market's.
#pragma once

#include "price/book/expiry.hpp"
#include "price/book/lists.hpp"
#include "price/book/underlyings.hpp"

namespace furrow::jobs::price {

class Curves {
 public:
  /// The arguments must outlive it.
  Curves(const Row& row, const Underlyings& underlyings, const std::optional<Moment>& today, double maturity);

  // The setting has its assets, with their spots.

  void read_rate(Setting& setting) const;
  /// Yields and cash. Cash after maturity goes to Asset::later_cash.
  void read_dividends(Setting& setting) const;
  /// Where the market has a surface, the asset gets that and no vol.
  void read_vols(Setting& setting, bool is_local_vol) const;

 private:
  struct Source;

  /// Nothing if the row has none of its own.
  [[nodiscard]] std::optional<std::vector<Point>> own(const Source& source, std::size_t asset,
                                                      std::size_t assets) const;
  [[nodiscard]] std::vector<Point> own_pairs(std::string_view column, std::size_t asset, std::size_t assets,
                                             ReadFigure read) const;
  [[nodiscard]] const std::vector<Point>& checked(const Source& source, std::size_t asset,
                                                  const Quoted& quoted) const;
  /// Empty if it is sound.
  [[nodiscard]] std::string fault_of(const Source& source, const std::vector<Point>& points) const;
  [[nodiscard]] std::string fault_of_end(double last) const;
  void read_cash(std::size_t place, Asset& asset) const;

  const Row& row_;
  const Underlyings& underlyings_;
  const std::optional<Moment>& today_;
  double maturity_;
  LastDay last_day_;
};

}  // namespace furrow::jobs::price
