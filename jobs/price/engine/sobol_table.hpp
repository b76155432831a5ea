// Sobol points and their scrambling.
#pragma once

#include "furrow/launch.hpp"
#include "furrow/math.hpp"

namespace furrow::jobs::price {

/// Given the sum of some standard normals, that of the first half of them, rounded down.
struct alignas(16) Split {
  double share;
  double deviation;

  FURROW_INLINE static Split of(u32 normals) {
    const u32 early = normals / 2;
    const double share = static_cast<double>(early) / normals;
    return {share, sqrt(share * (normals - early))};
  }
};

struct SobolTables {
  static constexpr u32 dimensions = 256;
  static constexpr u32 listed_splits = 1024;

  /// For each dimension, byte of a point's number, and value of that byte: the xor of its direction numbers,
  /// bits reversed.
  const u32* directions;
  const Split* splits;

  /// A coordinate of a point, with its bits reversed.
  [[nodiscard]] FURROW_INLINE u32 word(u32 dimension, u32 point) const {
    const u32* table = directions + u64{dimension} * 1024;
    const u32 low = table[point & 255] ^ table[256 + (point >> 8 & 255)];
    return point >> 16 == 0 ? low : low ^ table[512 + (point >> 16 & 255)] ^ table[768 + (point >> 24)];
  }

  [[nodiscard]] FURROW_INLINE Split split(u32 normals) const {
    return normals < listed_splits ? splits[normals] : Split::of(normals);
  }
};

/// From Joe and Kuo's numbers, as Boost.Random has them.
SobolTables host_sobol_tables();
SobolTables upload_sobol_tables(Device& device);

/// Owen's scrambling by a hash (Laine and Karras, 2011): each operation flips a bit by the bits below it
/// alone.
class Scrambler {
 public:
  FURROW_INLINE Scrambler(u32 first_key, u32 second_key)
      : shift_(mixed(first_key)), factor_((shift_ ^ second_key) * 0x6a09e667U >> 8 | 1) {}

  /// Takes a coordinate with its bits reversed.
  FURROW_INLINE u32 operator()(u32 word) const {
    word ^= word * 0x9e3779b6U;
    word = (word + shift_) * factor_;
    word ^= word * 0x3c6ef372U;
    word ^= word * 0xbb67ae8cU;
    return reversed(word);
  }

 private:
  FURROW_INLINE static u32 mixed(u32 word) {
    word = (word ^ word >> 16) * 0xa54ff53bU;
    word = (word ^ word >> 15) * 0x510e527fU;
    return word ^ word >> 16;
  }

  FURROW_INLINE static u32 reversed(u32 word) {
#ifdef __CUDA_ARCH__
    return __brev(word);
#else
    word = (word >> 1 & 0x55555555) | (word & 0x55555555) << 1;
    word = (word >> 2 & 0x33333333) | (word & 0x33333333) << 2;
    word = (word >> 4 & 0x0f0f0f0f) | (word & 0x0f0f0f0f) << 4;
    return __builtin_bswap32(word);
#endif
  }

  u32 shift_;
  u32 factor_;
};

}  // namespace furrow::jobs::price
