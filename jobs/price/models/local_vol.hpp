// The vol is a function of the time and the price, which reprices the quotes of the asset's surface.
#pragma once

#include "price/models/black_scholes.hpp"

namespace furrow::jobs::price {

/// The row's own vol is an implied one, which serves for its planning and for a vanilla's closed form.
struct LocalVol : BlackScholes {
  static constexpr const char* name = "local-vol";
  static std::vector<std::string> columns() { return {}; }

  static LocalVol read(const Row& /*row*/, Terms& /*terms*/) { return {}; }
};

}  // namespace furrow::jobs::price
