// Normals from a table of cubics, in half the instructions of Box and Muller's. A step on several assets is
// little else.
#pragma once

#include <span>

#include "furrow/math.hpp"

namespace furrow::jobs::price::multi {

/// A word's top bit is the sign. The others, plus a half, are 2^32 times the chance of a normal further out.
/// That number's exponent and first bits, as a double, choose a cubic in the rest.
struct NormalTable {
  static constexpr int piece_bits = 3;
  static constexpr u32 pieces = 32 << piece_bits;
  static constexpr double width = 1.0 / (1 << piece_bits);  ///< Of a piece, in the mantissa.
  /// Of a normal. The errors average to 0 within each piece, so only a payoff's jump can feel them.
  static constexpr double accuracy = 3e-7;

  /// In the mantissa's distance from the middle of its piece. A GPU's threads read different pieces, and each
  /// 16 bytes cost about as much as the arithmetic. So the two small coefficients ride in the low bits of the
  /// large ones.
  struct alignas(16) Cubic {
    static constexpr int cube_bits = 16;
    static constexpr int square_bits = 32;
    /// The cube's coefficient is negative, and between 2^-15 and 1 in size, so it always starts with this
    /// byte.
    static constexpr u32 cube_start = 0xbf000000;

    u64 constant;  ///< A double, which ends with the next bits of the cube's.
    u64 linear;    ///< A double, which ends with the first bits of the square's.

    [[nodiscard]] FURROW_INLINE double square() const { return bits_as<double>(linear << square_bits); }
    [[nodiscard]] FURROW_INLINE double cube() const {
#ifdef __CUDA_ARCH__
      return __hiloint2double(static_cast<int>(__byte_perm(static_cast<u32>(constant), cube_start, 0x7104)),
                              0);
#else
      return bits_as<double>(u64{cube_start} << 32 | constant << (64 - cube_bits) >> 8);
#endif
    }
  };

  const Cubic* cubics;

  FURROW_INLINE double operator()(u32 word) const {
    constexpr int place_bits = 52 - piece_bits;
    constexpr u32 first_piece = 1022 << piece_bits;
    constexpr u64 place_mask = (u64{1} << place_bits) - 1;
    const double tail = bits_as<double>(bits_as<u64>(0x1p52) | (word & ~(1U << 31))) - (0x1p52 - 0.5);
#ifdef __CUDA_ARCH__
    // nvcc takes ten instructions for the plain forms of these three.
    const auto high = static_cast<u32>(__double2hiint(tail));
    u32 shifted = 0;
    asm("lop3.b32 %0, %1, %2, 0x3ff00000, 0xea;" : "=r"(shifted) : "r"(high), "r"(u32{place_mask >> 32}));
    const double mantissa = __hiloint2double(static_cast<int>(shifted), __double2loint(tail));
    Cubic own;
    asm("{ .reg .u32 piece; .reg .u64 place; shr.u32 piece, %2, %3; mad.wide.u32 place, piece, 16, %4;"
        "ld.global.nc.v2.u64 {%0, %1}, [place + %5]; }"
        : "=l"(own.constant), "=l"(own.linear)
        : "r"(high), "n"(place_bits - 32), "l"(cubics), "n"(-16 * int{first_piece}));
#else
    const auto mantissa = bits_as<double>(bits_as<u64>(1.0) | (bits_as<u64>(tail) & place_mask));
    const u64 piece = (bits_as<u64>(tail) >> place_bits) - first_piece;
    // GCC gathers only from a plain list.
    const auto* words = reinterpret_cast<const u64*>(cubics);
    const Cubic own{words[2 * piece], words[2 * piece + 1]};
#endif
    const double place = mantissa - (1 + width / 2);
    const double size = fma(fma(fma(own.cube(), place, own.square()), place, bits_as<double>(own.linear)),
                            place, bits_as<double>(own.constant));
    return bits_as<double>(bits_as<u64>(size) ^ u64{word & 1U << 31} << 32);
  }
};

std::span<const NormalTable::Cubic> normal_cubics();

}  // namespace furrow::jobs::price::multi
