#pragma once

#include <furrow/monte_carlo.hpp>

// A particle enters a slab head-on. At each collision it is absorbed, or scatters in any direction.
struct Slab {
  double thickness;  // in mean free paths
  double albedo;     // the chance of scattering

  FURROW_INLINE furrow::Array<double, 2> operator()(furrow::Random& random) const {
    double depth = 0;
    for (double cosine = 1;; cosine = 2 * random.uniform() - 1) {
      depth -= cosine * furrow::log(random.uniform());
      if (depth > thickness) return {1, 0};
      if (depth < 0) return {0, 1};
      if (random.uniform() > albedo) return {0, 0};
    }
  }
};
