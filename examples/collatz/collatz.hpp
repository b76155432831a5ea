#pragma once

#include <furrow/search.hpp>

// Whether n takes `steps` or more to reach 1. The lowest such n holds a record.
struct TakesLong {
  furrow::u64 steps;

  FURROW_INLINE bool operator()(furrow::u64 n) const {
    furrow::u64 taken = 0;
    // From 1.2e10 on, some climb past 2^64 on the way.
    for (__uint128_t value = n; value > 1; taken += 1) value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    return taken >= steps;
  }
};
