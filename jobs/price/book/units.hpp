// The units that a book's headers and cells state.
#pragma once

#include <map>

#include "furrow/table.hpp"

namespace furrow::jobs::price {

// Below these, a bare rate or vol is too small to be in percent. Any dividend may be cash.
inline constexpr double least_doubtful_rate = 0.1;
inline constexpr double least_doubtful_vol = 1;

/// 4%, or an accountant's negative (4%).
inline bool has_percent_sign(std::string_view cell) { return cell.ends_with('%') || cell.ends_with("%)"); }

/// An exchange computes its implied vols to many places, and those of short options far from the money pass
/// 500%.
bool is_computed_fraction(const Row& row, std::string_view column);

/// Rounded as the decimal would be, since 7 percent must equal 7%.
double decimal_quotient(double number, double power_of_ten);

/// From 30d, 2W, 6M or "1.5 years".
std::optional<double> years_of_tenor(std::string_view text);

struct HeaderUnit;

/// A row in furrow's units. Under "Rate (%)" the cell 0.5 reads as 0.5%, and under "DTE" 73 reads as 0.2.
class RowInUnits final : public Row {
 public:
  /// Takes the headers that `row`'s book has.
  RowInUnits(const Row& row, const std::vector<Column>& columns);

  [[nodiscard]] bool states_any() const { return !stated_.empty(); }

  /// Valid until the next call. It is `row` itself if no header states a unit.
  const Row& view_of(const Row& row) {
    row_ = &row;
    return states_any() ? *this : row;
  }

  [[nodiscard]] std::string_view text(std::string_view column) const override;
  [[nodiscard]] double number(std::string_view column) const override;
  [[nodiscard]] std::optional<double> try_number(std::string_view column) const override;

  [[nodiscard]] u64 line() const override { return row_->line(); }
  [[nodiscard]] i64 integer(std::string_view column) const override { return row_->integer(column); }
  [[nodiscard]] bool has_column(std::string_view column) const override { return row_->has_column(column); }
  [[nodiscard]] std::string_view header(std::string_view column) const override {
    return row_->header(column);
  }
  [[nodiscard]] Moment moment(std::string_view column) const override { return row_->moment(column); }
  [[nodiscard]] double time_of_day(std::string_view column) const override {
    return row_->time_of_day(column);
  }
  [[nodiscard]] std::string keyword(std::string_view column) const override { return row_->keyword(column); }
  [[noreturn]] void refuse(std::string_view column, std::string_view why) const override;
  std::optional<std::string_view> read_as(std::string_view column,
                                          std::optional<std::string_view> part) const override {
    return row_->read_as(column, part);
  }
  [[nodiscard]] const std::vector<OtherColumn>& other_columns() const override {
    return row_->other_columns();
  }
  [[nodiscard]] std::string_view other_text(const OtherColumn& column) const override {
    return row_->other_text(column);
  }
  [[nodiscard]] double median(std::string_view column) const override { return row_->median(column); }

 private:
  /// Null if the header states none, or if the row says otherwise.
  [[nodiscard]] const HeaderUnit* unit_of(std::string_view column) const;

  const Row* row_;
  std::map<std::string, const HeaderUnit*, std::less<>> stated_;
  mutable std::map<std::string, std::string> texts_;
};

/// Finds a bare rate, dividend or vol that has two likely readings, where its row or its column writes %.
class MixedUnits {
 public:
  explicit MixedUnits(const Row& row);

  void look_at(const Row& row);
  /// Takes in what was seen in later rows of the same book.
  void absorb(const MixedUnits& later);

  /// A line, with its end, for each column that has such a cell.
  [[nodiscard]] std::string faults(std::string_view file_name) const;

 private:
  struct Watched {
    std::string_view column;
    double least_doubtful;
    bool has_percentage = false;
    bool is_beside_percentage = false;
    std::string fault{};
  };

  /// At the cell, or the item of it in force.
  static void look_at_bare(const Row& row, Watched& watched, bool row_has_percentage);

  std::vector<Watched> watched_;
};

}  // namespace furrow::jobs::price
