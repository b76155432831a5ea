// Normals from a table of cubics, in half the instructions of Box and Muller's. A step on several assets is
// little else.
#pragma once

#include <span>

#include "furrow/math.hpp"

namespace furrow::jobs::price::multi {

/// A word's top bit is the sign. The others make an odd number below 2^32, which is 2^33 times the chance of
/// a normal further out. That number's exponent and first bits, as a double, choose the cubic in it.
struct NormalTable {
  static constexpr int piece_bits = 3;
  static constexpr u32 pieces = 32 << piece_bits;
  /// Of a normal. The errors average to 0 within each piece, so only a payoff's jump can feel them.
  static constexpr double accuracy = 3e-7;

  struct alignas(16) Pair {
    double low;
    double high;
  };
  struct alignas(32) Cubic {
    Pair first;
    Pair last;
  };

  const Cubic* cubics;

  FURROW_INLINE double operator()(u32 word) const {
    const double odd = bits_as<double>(bits_as<u64>(0x1p52) | (word << 1 | 1)) - 0x1p52;
    const u32 piece =
        (static_cast<u32>(bits_as<u64>(odd) >> 32) >> (20 - piece_bits)) - (1023U << piece_bits);
#ifdef __CUDA_ARCH__
    const Pair first = cubics[piece].first;
    const Pair last = cubics[piece].last;
    const double size = fma(fma(fma(last.high, odd, last.low), odd, first.high), odd, first.low);
#else
    // GCC gathers only from a plain list.
    const auto* terms = reinterpret_cast<const double*>(cubics);
    const u64 place = u64{4} * piece;
    const double size =
        fma(fma(fma(terms[place + 3], odd, terms[place + 2]), odd, terms[place + 1]), odd, terms[place]);
#endif
    return bits_as<double>(bits_as<u64>(size) ^ u64{word & 1U << 31} << 32);
  }
};

std::span<const NormalTable::Cubic> normal_cubics();

}  // namespace furrow::jobs::price::multi
