// A row's time to maturity and its other times, from years or from dates.
#pragma once

#include "furrow/table.hpp"

namespace furrow::jobs::price {

inline constexpr double days_in_year = 365;
/// Years that were counted by another calendar are this near to those of their date.
inline constexpr double calendar_rounding = 0.01;

/// In years.
double maturity_in(const Row& row, const std::optional<Moment>& today);

/// In years, from a date or a tenor. Negative if it is past. A date with no time of day counts whole days.
double date_in(const Row& row, std::string_view column, const std::optional<Moment>& today);
/// The same, or from years.
double time_in(const Row& row, std::string_view column, const std::optional<Moment>& today);

/// Puts what happens on a row's last day at its maturity, whatever the times of day or the last digits.
class LastDay {
 public:
  LastDay(const Row& row, double maturity, const std::optional<Moment>& today);

  [[nodiscard]] double fit(double time) const;

 private:
  double maturity_;
  double date_;  ///< As date_in reads the expiry's date alone.
};

}  // namespace furrow::jobs::price
