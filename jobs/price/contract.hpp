// One row of a book.
#pragma once

#include <string>

namespace furrow::jobs::price {

struct Contract {
  std::string id;
  bool is_call = true;
  double spot = 0;
  double strike = 0;
  double maturity = 0;  ///< years
  double rate = 0;
  double dividend = 0;
  double vol = 0;
};

}  // namespace furrow::jobs::price
