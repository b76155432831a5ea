// The values under test: how they lie in memory, and the cells that they are counted in.
#pragma once

#include "common/counting.hpp"
#include "common/curand.hpp"
#include "furrow/math.hpp"

namespace furrow::jobs::rngtest {

using Family = Curand::Output;

/// What a sample is. cuRAND has no 8- or 16-bit output: those are parts of its words, or its floats rounded.
enum class Format { bits_8, bits_16, whole, f16, f32, f64 };

/// The nearest half-precision number, as if its exponent had no upper limit.
FURROW_INLINE double nearest_half(double x) {
  constexpr u64 exponent = u64{0x7ff} << 52;
  const double magic = 0x1.8p42 * greater(bits_as<double>(bits_as<u64>(x) & exponent), 0x1p-14);
  return (x + magic) - magic;
}

struct Values {
  const void* data;
  Format format;
  /// A quasi-random word is even in its top bits alone. Of other words, each part is taken in turn.
  bool top_bits;
  u32 word_stride;  ///< 2 for 64-bit words.

  FURROW_INLINE double operator[](u32 index) const {
    if (format == Format::f64) return static_cast<const double*>(data)[index];
    if (format == Format::f32) return static_cast<const float*>(data)[index];
    if (format == Format::f16) return nearest_half(static_cast<const float*>(data)[index]);
    if (format == Format::whole) return static_cast<const u32*>(data)[index];
    const u32 word = static_cast<const u32*>(data)[(index + 1) * word_stride - 1];
    const u32 bits = format == Format::bits_8 ? 8 : 16;
    return word << (top_bits ? 0 : index * bits % 32) >> (32 - bits);
  }
};

/// Equal cells over the mean ± 6 deviations, with one more at each end for all that lies beyond.
struct Histogram {
  static constexpr u32 inner_cells = 1000;
  static constexpr u32 cells = inner_cells + 2;
  static constexpr double deviations = 6;

  double low;
  double cells_per_unit;

  /// A NaN counts as too high.
  [[nodiscard]] FURROW_INLINE u32 cell_of(double value) const {
    const double place = (value - low) * cells_per_unit + 1;
    return place < inner_cells + 1 ? static_cast<u32>(greater(place, 0.0)) : inner_cells + 1;
  }
};

struct SortValues {
  static constexpr u32 cells = Histogram::cells;
  Values values;
  u32 first;
  Histogram histogram;

  FURROW_INLINE u32 operator()(u32 item) const { return histogram.cell_of(values[first + item]); }
};

/// Keeps pairs of neighbouring values, for a scatter plot.
struct KeepPairs {
  Values values;
  u64 group;
  RecordSink records;

  FURROW_INLINE void operator()(u64 pair) const {
    const auto first = static_cast<u32>(2 * pair);
    records.emit({group, pair, bits_as<u64>(values[first]), bits_as<u64>(values[first + 1])});
  }
};

}  // namespace furrow::jobs::rngtest
