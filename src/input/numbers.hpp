// Numbers as users type them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "furrow/portable.hpp"

namespace furrow {

struct WholeNumber {
  bool negative;
  u64 size;
};

/// 1000000, 1_000_000, 1e6, 2.5e3, 2^32 or 0x100, with an optional sign. Nothing if it is not exactly a whole
/// number below 2^64.
std::optional<WholeNumber> parse_whole(std::string_view text);

/// The same, for what fits an i64.
std::optional<i64> parse_integer(std::string_view text);

/// Seconds, from 0.5s, 250ms, 10m, 4h, 2d or 1h30m, or from Slurm's M:S, H:M:S, D-H, D-H:M or D-H:M:S. A bare
/// number is refused: Slurm reads it as minutes and most tools as seconds.
std::optional<double> parse_duration(std::string_view text);

struct SimpleNumber {
  double value;           ///< With the point as its decimal mark.
  bool may_be_thousands;  ///< As in 18.500.
};

/// The usual cell, quickly: digits, perhaps with a minus, a point and a percent sign. Nothing for any other
/// text, which CellNumber reads.
std::optional<SimpleNumber> parse_simple_number(std::string_view text);

/// A number from a table, before its decimal mark is known.
class CellNumber {
 public:
  explicit CellNumber(std::string_view text);

  /// The value if `decimal_mark` is the decimal mark and the other of '.' and ',' separates thousands.
  [[nodiscard]] std::optional<double> read(char decimal_mark) const;
  /// The same, exactly, if it is a whole number below 2^64.
  [[nodiscard]] std::optional<WholeNumber> read_whole(char decimal_mark) const;

 private:
  /// Without its sign or its thousands separators, and with a decimal point.
  [[nodiscard]] std::optional<std::string> plain_text(char decimal_mark) const;

  std::string digits_;  // With its marks and its exponent. A space stands for any other thousands separator.
  bool negative_ = false;
  bool percent_ = false;
};

}  // namespace furrow
