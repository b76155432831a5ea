// Cells that list figures, times, or pairs of a time and a figure.
#pragma once

#include <functional>

#include "furrow/table.hpp"
#include "price/market/curve.hpp"

namespace furrow::jobs::price {

inline constexpr std::size_t most_dates = 10'000;

using Items = std::vector<std::string_view>;
/// Reads and checks the figure that a cell, or the part of it in force, holds.
using ReadFigure = double (*)(const Row& row, std::string_view column);

/// Trimmed, and with the empty ones.
Items pieces_of(std::string_view text, std::string_view separators);
/// Between `;` or `|` if the text has any, so that an item may have spaces in it. Otherwise between spaces.
Items items_of(std::string_view text);

/// A cell that has one item for all of a row's assets, or one for each.
class AssetCell {
 public:
  /// Refuses a list of another length.
  AssetCell(const Row& row, std::string_view column, std::size_t assets);

  /// While the result lives, the cell reads as this asset's item.
  [[nodiscard]] std::optional<CellPart> of(std::size_t asset) const;
  [[nodiscard]] double figure(std::size_t asset, ReadFigure read) const;

 private:
  const Row& row_;
  std::string_view column_;
  Items items_;  ///< None if the whole cell is for all.
};

/// The figure of each item.
std::vector<double> figures_in(const Row& row, std::string_view column, const Items& items,
                               const std::function<double(const Row&, std::string_view)>& read);

/// From `text`, a part of the cell such as "0.5:7 2027-06-18:7". Ascending, and no two at one time.
std::vector<Point> points_in(const Row& row, std::string_view column, std::string_view text,
                             const std::optional<Moment>& today, ReadFigure read);

}  // namespace furrow::jobs::price
