// Dates as users type them.
#pragma once

#include <string>
#include <string_view>

#include "furrow/portable.hpp"

namespace furrow {

struct Date {
  i64 days = 0;  ///< From 1970-01-01.
  std::string iso{};
  std::string fault{};  ///< Why it is no date, or not just one. Empty if it is.
};

/// 2027-03-19, 20270319, 19.03.2027, 19-Mar-27, March 19, 2027, and 3/19/2027 or 19/3/2027 where only one
/// order fits. A time of day after it is ignored.
Date parse_date(std::string_view text);

}  // namespace furrow
