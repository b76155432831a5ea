// One row of a book.
#pragma once

#include <string>

#include "price/kinds.hpp"

namespace furrow::jobs::price {

struct Contract : Terms {
  std::string id;
  AnyProduct product;
  AnyModel model;
};

}  // namespace furrow::jobs::price
