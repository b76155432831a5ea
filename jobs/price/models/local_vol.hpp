// The vol is a function of the time and the price, which reprices the quotes of the asset's surface.
#pragma once

#include "price/models/black_scholes.hpp"

namespace furrow::jobs::price {

/// The row's own vol is an implied one, which serves for its planning and for a vanilla's closed form.
struct LocalVol : BlackScholes {
  static constexpr const char* name = "local-vol";
  static constexpr bool is_local = true;
  static std::vector<std::string> columns() { return {}; }

  static LocalVol read(const Row& /*row*/, Terms& /*terms*/) { return {}; }

  [[nodiscard]] static ModelTraits traits(const Terms& terms) {
    ModelTraits traits = BlackScholes::traits(terms);
    traits.steps_per_year = 32;
    traits.is_local = true;
    return traits;
  }

  /// In local_vol_paths.hpp.
  template <class Now>
  class Paths;
};

}  // namespace furrow::jobs::price
