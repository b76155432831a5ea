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

/// A split in a short stretch, whose normals are made in place. The stretch's own node is multiplied by
/// `scale`, and `offset` is added.
struct alignas(32) ListedSplit {
  Split split;
  u32 scale;
  u32 offset;
  u32 early;  ///< The place of the sum to split, and then of its first part.
  u32 late;
};

struct SobolTables {
  static constexpr u32 dimensions = 256;
  static constexpr u32 short_stretch = 16;

  /// For each byte of a point's number, value of that byte, and dimension: the xor of its direction numbers,
  /// bits reversed.
  const u32* directions;
  /// For each length of a short stretch, `short_stretch` places for its splits.
  const ListedSplit* splits;

  /// A coordinate of a point, with its bits reversed.
  [[nodiscard]] FURROW_INLINE u32 word(u32 dimension, u32 point) const {
    const auto part = [&](u32 byte) {
      return directions[(byte * 256 + (point >> 8 * byte & 255)) * dimensions + dimension];
    };
    return part(0) ^ part(1) ^ part(2) ^ part(3);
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
      : shift_(mixed(first_key)), factor_((shift_ >> 12 ^ second_key) | 1) {}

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
