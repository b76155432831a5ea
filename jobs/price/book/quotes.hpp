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

/// A name, or a correlation's two, that the file has no spot for.
struct Spotless {
  std::string key;
  std::string name;  ///< As the file first spells it.
  u64 line;
  bool is_pair;
};

class Quotes {
 public:
  /// Throws InputError, which lists every bad line.
  Quotes(const InputFile& file, const TableFormat& format, const std::optional<Moment>& today);

  [[nodiscard]] const std::string& file_name() const { return file_name_; }
  /// In the file's order.
  [[nodiscard]] const std::vector<Spotless>& spotless() const { return spotless_; }

  // These take the keys of names.

  /// Whether the underlying has a quote of its own, other than a correlation.
  [[nodiscard]] bool knows(const std::string& key) const;
  /// Null if the underlying has none of its own.
  [[nodiscard]] const Quoted* own(const std::string& key, Quote quote) const;
  /// The underlying's own, or else that for all. Null if there is neither.
  [[nodiscard]] const Quoted* find(const std::string& key, Quote quote) const;
  /// The pair's own, or else that for all.
  [[nodiscard]] std::optional<double> correlation(const std::string& one, const std::string& other) const;

 private:
  std::string file_name_;
  std::vector<Spotless> spotless_;
  /// A correlation's key is that of both names, as the file has them.
  std::unordered_map<std::string, std::map<Quote, Quoted>> quoted_;
};

}  // namespace furrow::jobs::price
