// A row's time. It is a list of spans, each of equal legs, and a leg is the way from one look at the price to
// the next. A model may take several steps in a leg.
#pragma once

#include "furrow/math.hpp"

namespace furrow::jobs::price {

inline constexpr u32 most_steps = 1U << 17;
/// A time or a vol of 0 is simulated as this, which moves no price and leaves their roots a derivative.
inline constexpr double least_years = 1e-40;
inline constexpr double least_vol = 1e-20;

struct Span {
  double years;   ///< Of a leg.
  double ageing;  ///< How fast that grows with the maturity.
  double steps;   ///< That a leg wants, at level 0.
  u32 legs;
  u32 open_legs;   ///< So many of its first legs belong to the opening, which walk.hpp explains.
  float tilt = 1;  ///< Its share of the row's tilt.
  // The tilt of the model's own factor, before a path has touched its goal's level and after.
  float own_tilt = 0;
  float later_own_tilt = 0;
};

/// How finely the spans are cut for some of a row's paths.
struct Grid {
  /// A row whose steps leave a bias has a second set of paths, on steps this many times longer or shorter.
  static constexpr u32 check_ratio = 4;
  enum Use : std::uint8_t { price, coarse_check, fine_check };

  double refinement;  ///< 2 to the power of the level. 0: the steps are as they were named.
  Use use;
  bool watches_steps;  ///< Whether the product looks at the price after each step, which is then a leg.

  struct Cut {
    u32 legs;
    u32 steps;     ///< In each.
    double share;  ///< Of the span's own leg, in each.
  };

  /// Legs that are far shorter than a step need be take one, on both grids.
  static constexpr double negligible_steps = 0.5;

  [[nodiscard]] FURROW_INLINE u32 steps_in(const Span& span) const {
    const double wanted = span.steps * refinement;
    const u32 steps = refinement == 0 ? static_cast<u32>(span.steps)
                      : wanted <= negligible_steps
                          ? 1
                          : check_ratio * static_cast<u32>(::ceil(wanted / check_ratio));
    return use == price ? steps : use == fine_check ? steps * check_ratio : greater(steps / check_ratio, 1U);
  }

  [[nodiscard]] FURROW_INLINE Cut cut(const Span& span) const {
    if (span.steps == 0) return {span.legs, 1, 1};
    const u32 steps = steps_in(span);
    return watches_steps ? Cut{span.legs * steps, 1, 1.0 / steps} : Cut{span.legs, steps, 1};
  }
};

}  // namespace furrow::jobs::price
