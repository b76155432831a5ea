#pragma once

#include <furrow/monte_carlo.hpp>

// The distance between two random points of the unit square, and whether it is above `limit`.
struct Distance {
  double limit;

  FURROW_INLINE furrow::Array<double, 2> operator()(furrow::Random& random) const {
    const double x = random.uniform();
    const double y = random.uniform();
    const double across = random.uniform() - x;
    const double up = random.uniform() - y;
    const double distance = furrow::sqrt(across * across + up * up);
    return {distance, distance > limit ? 1.0 : 0.0};
  }
};

inline furrow::JobType distance_job() {
  return furrow::monte_carlo({.name = "distance", .options = {{.name = "limit", .fallback = "1"}}},
                             {"distance", "above"},
                             [](furrow::Options& options) { return Distance{options.real("limit", 0, 2)}; });
}
