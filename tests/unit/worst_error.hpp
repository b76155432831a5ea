#pragma once

#include <algorithm>
#include <cmath>
#include <random>

/// The largest error(x) at seeded random points of an interval and at its ends.
template <class Error>
long double worst(double least, double most, const Error& error) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> point(least, most);
  long double largest = std::max(std::fabs(error(least)), std::fabs(error(most)));
  for (int sample = 0; sample < 200'000; ++sample)
    largest = std::max<long double>(largest, std::fabs(error(point(random))));
  return largest;
}
