#include "price/book/lists.hpp"

#include <spdlog/fmt/fmt.h>

#include "price/book/expiry.hpp"
#include "price/book/words.hpp"

namespace furrow::jobs::price {
namespace {

constexpr std::string_view list_blanks = " \t\r\n";

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(list_blanks)));
  return text.substr(0, text.find_last_not_of(list_blanks) + 1);
}

/// "20 %" and "0.5 : 7" are one item each.
bool continues_item(std::string_view item, std::string_view next) {
  return item.ends_with(':') || next.starts_with(':') || next.starts_with('%');
}

}  // namespace

Items pieces_of(std::string_view text, std::string_view separators) {
  Items pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    pieces.push_back(without_blanks(text.substr(start, end - start)));
    start = end + 1;
  }
  return pieces;
}

Items items_of(std::string_view text) {
  // As Python and NumPy print a list.
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const bool is_by_marks = text.find_first_of(";|") != std::string_view::npos;
  Items items;
  for (std::string_view piece : pieces_of(text, is_by_marks ? ";|" : list_blanks)) {
    if (piece.ends_with(',')) piece.remove_suffix(1);
    if (piece.empty()) continue;
    if (!is_by_marks && !items.empty() && continues_item(items.back(), piece)) {
      items.back() = {items.back().begin(), piece.end()};
    } else {
      items.push_back(piece);
    }
  }
  return items;
}

AssetCell::AssetCell(const Row& row, std::string_view column, std::size_t assets)
    : row_(row), column_(column) {
  const std::string_view text = row.text(column);
  if (text.find_first_of(" \t\r\n;|[") == std::string_view::npos) return;
  if (assets == 1 && row.try_number(column)) return;  // A space may separate thousands.
  items_ = items_of(text);
  if (items_.size() == 1 && items_.front() == text) items_.clear();
  if (items_.size() <= 1 || items_.size() == assets) return;
  const auto has_digits = [](std::string_view item) { return std::ranges::any_of(item, is_digit); };
  if (assets == 1 && !std::ranges::all_of(items_, has_digits)) {
    items_.clear();  // Words, such as "#N/A N/A", are no list.
    return;
  }
  row.refuse(column, assets == 1
                         ? fmt::format("lists {} figures, but the row has one asset; several need a list of "
                                       "spots, and the product best-of, worst-of, basket, spread or autocall",
                                       items_.size())
                         : fmt::format("lists {} figures for {} assets; give one for each, or one for all",
                                       items_.size(), assets));
}

std::optional<CellPart> AssetCell::of(std::size_t asset) const {
  if (items_.empty()) return std::nullopt;
  return std::optional<CellPart>(std::in_place, row_, column_, items_[items_.size() == 1 ? 0 : asset]);
}

double AssetCell::figure(std::size_t asset, ReadFigure read) const {
  const std::optional<CellPart> part = of(asset);
  return read(row_, column_);
}

std::vector<double> figures_in(const Row& row, std::string_view column, const Items& items,
                               const std::function<double(const Row&, std::string_view)>& read) {
  if (items.size() == 1 && items.front() == row.text(column)) return {read(row, column)};
  std::vector<double> figures;
  figures.reserve(items.size());
  for (const std::string_view item : items) {
    const CellPart part(row, column, item);
    figures.push_back(read(row, column));
  }
  return figures;
}

std::vector<Point> points_in(const Row& row, std::string_view column, std::string_view text,
                             const std::optional<Moment>& today, ReadFigure read) {
  const Items items = items_of(text);
  if (items.size() > most_dates)
    row.refuse(column, fmt::format("has {} times, and the limit is {}", items.size(), most_dates));
  std::vector<Point> points;
  points.reserve(items.size());
  for (const std::string_view item : items) {
    const std::size_t colon = item.rfind(':');
    const std::string_view time = without_blanks(item.substr(0, colon));
    if (colon == std::string_view::npos || time.empty() || item.ends_with(':')) {
      row.refuse(column,
                 "is not a list of time:value pairs; write it like 0.5:0.03 1:0.04, or with a date "
                 "such as 2027-03-19 for each time");
    }
    const CellPart time_part(row, column, time);
    const double years = time_in(row, column, today);
    const CellPart value_part(row, column, without_blanks(item.substr(colon + 1)));
    points.push_back({years, read(row, column)});
  }
  std::ranges::sort(points, {}, &Point::time);
  if (const auto twice = std::ranges::adjacent_find(points, {}, &Point::time); twice != points.end())
    row.refuse(column, fmt::format("has the time {:g} twice; {}", twice->time,
                                   column == "cash_dividends" ? "add the dividends of one ex-date together"
                                                              : "give one figure for it"));
  return points;
}

}  // namespace furrow::jobs::price
