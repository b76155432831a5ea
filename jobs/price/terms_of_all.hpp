// The terms that a row has whatever its product and its model.
#pragma once

#include "furrow/math.hpp"

namespace furrow::jobs::price {

// Prices multiply and divide exponentials, which must therefore be neither 0 nor infinite.
using clamped::exp;

/// Keeps roots and quotients finite where a variance or a distance is 0. Kernels take it by reference.
#ifdef __CUDA_ARCH__
__device__
#endif
    constexpr double tiny = 1e-60;

struct Terms {
  /// A level of 0 is taken as this share of the spot, which is too small to show in a sum.
  static constexpr double least_level = 1e-30;

  static constexpr std::uint16_t american = 0xffff;
  static constexpr std::uint16_t most_exercises = 10'000;

  bool is_call = true;
  std::uint16_t exercises = 0;  ///< A Bermudan's dates, or `american`. 0: it is a European.
  u32 fixings = 0;              ///< 0: continuous.
  double spot = 0;
  double strike = 0;
  double maturity = 0;  ///< years
  double rate = 0;
  double dividend = 0;
  double vol = 0;  ///< Under Heston, the root of v0.
  double first_fixing = 0;

  [[nodiscard]] double sign() const { return is_call ? 1 : -1; }
  [[nodiscard]] bool fixes_today() const { return maturity == 0 || (fixings > 0 && first_fixing == 0); }
  /// The logarithm of the spot over a level.
  [[nodiscard]] double above(double level) const {
    return spot == level ? 0 : log_of_moderate(spot / greater(level, least_level * spot));
  }
};

}  // namespace furrow::jobs::price
