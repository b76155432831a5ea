// The market's file: a quote a line.
#pragma once

#include <map>
#include <unordered_map>

#include "furrow/table.hpp"
#include "price/market/surface.hpp"

namespace furrow::jobs::price {

enum class Quote : std::uint8_t { spot, rate, dividend, cash_dividend, vol, correlation };

/// What the file says of one kind of quote for one underlying.
struct Quoted {
  std::vector<Point> points{};  ///< Ascending. A figure for all maturities is one point, at the time 0.
  std::shared_ptr<const Surface> surface{};  ///< In place of the points.
};

/// A name in lower case, with one space for whatever separates its words. Empty for no name.
std::string key_of_name(std::string_view name);

class Quotes {
 public:
  /// Throws InputError, which lists every bad line.
  Quotes(const InputFile& file, const TableFormat& format, const std::optional<Moment>& today);

  [[nodiscard]] const std::string& file_name() const { return file_name_; }

  // These take the keys of names.

  /// Whether the underlying has a quote of its own, other than a correlation.
  [[nodiscard]] bool knows(const std::string& key) const;
  /// The underlying's own, or else that for all. Null if there is neither.
  [[nodiscard]] const Quoted* find(const std::string& key, Quote quote) const;
  /// The pair's own, or else that for all.
  [[nodiscard]] std::optional<double> correlation(const std::string& one, const std::string& other) const;

 private:
  [[nodiscard]] const Quoted* own(const std::string& key, Quote quote) const;

  std::string file_name_;
  /// A correlation's key is that of both names, as the file has them.
  std::unordered_map<std::string, std::map<Quote, Quoted>> quoted_;
};

}  // namespace furrow::jobs::price
