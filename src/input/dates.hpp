// Dates and times of day as users type them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "furrow/table.hpp"

namespace furrow {

struct Date {
  Moment moment{};
  std::string fault{};                   ///< Why it is no date, or not just one. Empty if it is.
  bool needs_order = false;              ///< Whether knowing the order of day and month would mend the fault.
  DateOrder shows = DateOrder::unknown;  ///< The order of a date such as 19/3/2027, which has only one.
};

/// 2027-03-19, 20270319, 19.03.2027, 19-Mar-27, March 19, 2027, and 3/19/2027 or 19/3/2027 where `order` is
/// known or only one fits. A weekday may come first, and a time of day with its zone last.
Date parse_date(std::string_view text, DateOrder order = DateOrder::unknown);

/// Seconds from midnight, from 16:00, 16:00:00.5, 4:00 PM or 4pm.
std::optional<double> parse_time_of_day(std::string_view text);

/// A form that parse_date reads back to the same moment.
std::string iso_text(const Moment& moment);

}  // namespace furrow
