// Sums of real numbers that do not depend on the order of adding.
#pragma once

#include <cmath>

#include "furrow/kernel.hpp"

namespace furrow {

/// A sum in 192-bit fixed point, kept in tally words. MPI and NCCL do not carry, so each word holds a signed
/// 32-bit limb and leaves the rest as room for max_terms terms.
class FixedSum {
 public:
  static constexpr int words = 6;
  static constexpr u64 max_terms = u64{1} << 31;

  FixedSum() = default;

  /// For terms no larger in size than `bound`. They keep their bits down to 2^-191 of it. Terms are not
  /// checked: a body that may meet a larger one or a NaN tests for it, and calls RecordSink::report_fault.
  explicit FixedSum(double bound) : scale_(std::ldexp(1.0, 31 - std::ilogb(bound))) {}

  FURROW_INLINE void add(double term, u64* limbs) const {
    double rest = term * scale_;
    for (int limb = 0; limb < words; ++limb) {
      const double whole = ::trunc(rest);
      limbs[limb] += static_cast<u64>(static_cast<i64>(whole));
      rest = (rest - whole) * 0x1p32;
    }
  }

  FURROW_INLINE void add(double term, SharedTally tally) const {
    Array<u64, words> limbs{};
    add(term, limbs.items);
    FURROW_UNROLL
    for (int limb = 0; limb < words; ++limb) tally.add(static_cast<u64>(limb), limbs[limb]);
  }

  [[nodiscard]] double value(const u64* limbs) const {
    double sum = 0;
    for (int limb = words - 1; limb >= 0; --limb) {
      sum = sum * 0x1p-32 + static_cast<double>(static_cast<i64>(limbs[limb]));
    }
    return sum / scale_;
  }

 private:
  double scale_ = 1;
};

}  // namespace furrow
