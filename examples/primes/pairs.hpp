#pragma once

#include <furrow/kernel.hpp>

using furrow::u64;

FURROW_INLINE bool is_prime(u64 n) {
  if (n % 2 == 0) return n == 2;
  for (u64 divisor = 3; divisor * divisor <= n; divisor += 2) {
    if (n % divisor == 0) return false;
  }
  return n > 1;
}

// Counts the primes p below a limit for which p + gap is prime too. Each gap is a group.
struct Pairs {
  enum Word { tested, found };
  static constexpr int tally_words = 2;
  static constexpr u64 numbers_per_unit = 256;

  u64 below;

  FURROW_INLINE static u64 gap_of(u64 group) { return 2 * (group + 1); }

  [[nodiscard]] FURROW_INLINE bool starts_pair(u64 p, u64 group) const {
    return p < below && is_prime(p) && is_prime(p + gap_of(group));
  }

  FURROW_INLINE void operator()(furrow::Unit unit, u64* tally, const furrow::RecordSink& records) const {
    const u64 first = unit.index * numbers_per_unit;
    for (u64 p = first; p < first + numbers_per_unit && p < below; ++p) {
      tally[tested] += 1;
      if (!starts_pair(p, unit.group)) continue;
      tally[found] += 1;
      records.emit({p, unit.group});
    }
  }
};
