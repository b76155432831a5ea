// European calls and puts under Black-Scholes: one normal for each path, and a unit for each thread.
#pragma once

#include "price/engine/sobol_table.hpp"
#include "price/quick_math.hpp"
#include "price/tally.hpp"

namespace furrow::jobs::price {

/// A path's growth is 2^(log2_deviation z), and it pays max(slope growth - side, 0) times the strike.
struct EuropeanRow {
  u64 key;
  double log2_deviation;
  double slope;
  double side;  ///< 1 for a call, or -1.
  /// Where a path pays only past a normal of z, z² / 2: then only such paths are drawn. Otherwise 0.
  double least_energy;
  // The control is control_slope growth - control_mean.
  double control_slope;
  double control_mean;
  /// Theta, for each unit of the growth's leg, of the strike's, and of the normal.
  Array<double, 3> theta_weights;
  bool is_swapped;  ///< Whether the growth is the cash's, and the asset is the strike.
};

struct EuropeanBook {
  static constexpr u32 unit_samples = 1024;
  /// Of a unit's sums, which are in strikes.
  static constexpr double bound = 0x1p36;

  const Seat* seats;
  const EuropeanRow* rows;
  u64 samples;  ///< In each replicate.
  FixedSum sum{bound};
  FixedSum sum_of_squares{bound * bound};
};

/// A normal, as a product.
template <class Real>
struct Factors {
  Real radius;
  Real direction;
  Real weight;
};

FURROW_INLINE double growth(double scaled_radius, double direction) {
  return quick::exp2_product(scaled_radius, direction);
}
FURROW_INLINE float growth(float scaled_radius, float direction) {
  return f32::exp2_of_moderate(scaled_radius * direction);
}

/// The sums of one unit. It has the first `Count` series, where the price's is twice the payoff.
template <class Real, int Count, int Twins>
class EuropeanSums {
 public:
  FURROW_INLINE explicit EuropeanSums(const EuropeanRow& row) : row_(row) {}

  /// normals(draw, mirrored) gives four samples' normals.
  template <bool Weighted, class Normals>
  FURROW_INLINE void add(u32 samples, const Normals& normals) {
    const auto take = [this](const Values& values) FURROW_INLINE_LAMBDA {
      FURROW_UNROLL
      for (int place = 0; place < size; ++place) sums_[place] += values[place];
    };
    // In f64, nvcc works out Philox's round keys again in each turn of the loop.
    for_each_in_order<sizeof(Real) == sizeof(double) && Count * Twins <= 2 ? 2 : 1>(
        samples / 4,
        [row = row_, normals](u32 draw)
            FURROW_INLINE_LAMBDA { return four_samples<Weighted>(row, normals, draw, 4); },
        take);
    if (samples % 4 != 0) take(four_samples<Weighted>(row_, normals, samples / 4, samples % 4));
  }

  /// Calls take(series, sum, sum of squares).
  template <class Take>
  FURROW_INLINE void for_each_series(const Take& take) const {
    FURROW_UNROLL
    for (int series = 0; series < Count; ++series) {
      const auto part = [&](int offset) FURROW_INLINE_LAMBDA {
        const double own = sums_[2 * (series == vega_series ? gamma_series : series) + offset];
        if (series != delta_series && series != rho_series) return own;
        return row_.is_swapped ? double{sums_[2 * (delta_series + rho_series - series) + offset]} : own;
      };
      take(series, part(0), part(1));
    }
  }

  [[nodiscard]] FURROW_INLINE double products() const { return sums_[size - 1]; }

 private:
  /// Each series' sum and sum of squares, and the sum of the price times the control.
  static constexpr int size = Count == 1 ? 2 : 2 * Count + 1;
  using Values = Array<Real, size>;

  template <bool Weighted>
  FURROW_INLINE static Array<Real, Count> one_path(const EuropeanRow& row, const Factors<Real>& normal) {
    const Real grown = growth(static_cast<Real>(row.log2_deviation) * normal.radius, normal.direction);
    const Real gain = fma(static_cast<Real>(row.slope), grown, static_cast<Real>(-row.side));
    Array<Real, Count> values{};
    values[price_series] = gain + std::fabs(gain);
    if constexpr (Weighted) values[price_series] *= normal.weight;
    if constexpr (Count > control_series)
      values[control_series] = fma(row.control_slope, grown, -row.control_mean);
    if constexpr (Count == all_series) {
      // Gamma and vega are the density at the strike, which is the mean normal of the paths that pay.
      const double pays = quick::either(gain > 0, Weighted ? normal.weight : 1, 0);
      values[delta_series] = fma(0.5 * row.side, values[price_series], pays);
      values[gamma_series] = pays * normal.radius * normal.direction;
      values[rho_series] = pays;
      values[theta_series] =
          fma(row.theta_weights[0], values[delta_series],
              fma(row.theta_weights[1], pays, row.theta_weights[2] * values[gamma_series]));
    }
    return values;
  }

  template <bool Weighted, class Normals>
  FURROW_INLINE static Values four_samples(const EuropeanRow& row, const Normals& normals, u32 draw,
                                           u32 wanted) {
    const Array<Factors<Real>, 4> own = normals(draw, false);
    const Array<Factors<Real>, 4> mirrored = normals(draw, true);
    Values sums{};
    FURROW_UNROLL
    for (int sample = 0; sample < 4; ++sample) {
      Array<Real, Count> values = one_path<Weighted>(row, own[sample]);
      if constexpr (Twins == 2) {
        const Array<Real, Count> twin = one_path<Weighted>(row, mirrored[sample]);
        FURROW_UNROLL
        for (int series = 0; series < Count; ++series) values[series] += twin[series];
      }
      if (static_cast<u32>(sample) >= wanted) continue;
      const auto add_product = [&](Real& sum, Real a, Real b)
                                   FURROW_INLINE_LAMBDA { sum = sample == 0 ? a * b : fma(a, b, sum); };
      FURROW_UNROLL
      for (int series = 0; series < Count; ++series) {
        if (series == vega_series) continue;
        sums[2 * series] = sample == 0 ? values[series] : sums[2 * series] + values[series];
        add_product(sums[2 * series + 1], values[series], values[series]);
      }
      if constexpr (Count > 1) add_product(sums[size - 1], values[price_series], values[control_series]);
    }
    return sums;
  }

  EuropeanRow row_;
  Values sums_{};
};

template <class Real, int Count, int Twins>
struct EuropeanKernel {
  static constexpr int tally_words = static_cast<int>(TallyLayout::pooled_words(Count));

  EuropeanBook book;

  FURROW_INLINE void operator()(Unit unit, u64* tally, const RecordSink& /*records*/) const {
    const Seat seat = book.seats[unit.group];
    if (seat.kernel != Seat::european) return;
    const EuropeanRow& row = book.rows[seat.place];
    const auto samples = static_cast<u32>(
        lesser<u64>(book.samples - unit.index * EuropeanBook::unit_samples, EuropeanBook::unit_samples));

    EuropeanSums<Real, Count, Twins> sums(row);
    sums.template add<false>(samples,
                             [key = row.key, lane = unit.index, energy = static_cast<Real>(row.least_energy)](
                                 u32 draw, bool mirrored) FURROW_INLINE_LAMBDA {
                               const RandomWords words = philox(key, lane, draw);
                               const NormalPair<Real> left = quick::normal_pair(words[0], words[1], energy);
                               const NormalPair<Real> right = quick::normal_pair(words[2], words[3], energy);
                               const Real first = mirrored ? -left.radius : left.radius;
                               const Real second = mirrored ? -right.radius : right.radius;
                               return Array<Factors<Real>, 4>{{{first, left.first, 1},
                                                               {first, left.second, 1},
                                                               {second, right.first, 1},
                                                               {second, right.second, 1}}};
                             });

    tally[TallyLayout::paths] += samples * Twins;
    sums.for_each_series([&](int series, double sum, double squares) FURROW_INLINE_LAMBDA {
      book.sum.add(sum, tally + TallyLayout::sum(series));
      book.sum_of_squares.add(squares, tally + TallyLayout::squares(series));
    });
    if constexpr (Count > 1) book.sum_of_squares.add(sums.products(), tally + TallyLayout::products);
  }
};

/// A unit is some points of one replicate.
template <int Count, int Twins>
struct SobolEuropeanKernel {
  EuropeanBook book;

  FURROW_INLINE void operator()(Unit unit, SharedTally tally, const RecordSink& /*records*/) const {
    const Seat seat = book.seats[unit.group];
    if (seat.kernel != Seat::european) return;
    const EuropeanRow& row = book.rows[seat.place];
    const auto replicate = static_cast<u32>(unit.index % sobol_replicates);
    const u64 first = unit.index / sobol_replicates * EuropeanBook::unit_samples;
    const auto samples = static_cast<u32>(lesser<u64>(book.samples - first, EuropeanBook::unit_samples));

    // In the first dimension, a point's coordinate is its number with the bits reversed.
    const RandomWords keys = philox(1, row.key, replicate);
    const auto four_points = [scrambler = Scrambler(keys[0], keys[1]), start = static_cast<u32>(first)](
                                 u32 draw, const auto& normal) FURROW_INLINE_LAMBDA {
      Array<Factors<double>, 4> normals;
      FURROW_UNROLL
      for (u32 point = 0; point < 4; ++point)
        normals[static_cast<int>(point)] = normal(scrambler(start + 4 * draw + point));
      return normals;
    };
    EuropeanSums<double, Count, Twins> sums(row);
    if (row.least_energy == 0) {
      sums.template add<false>(samples, [=](u32 draw, bool mirrored) FURROW_INLINE_LAMBDA {
        return four_points(draw, [=](u32 word) FURROW_INLINE_LAMBDA {
          return Factors<double>{mirrored ? -1.0 : 1.0, quick::inverse_normal(word), 1};
        });
      });
    } else {
      // Rayleigh's law is near the normal's in the tail, and has a plain inverse.
      sums.template add<true>(samples, [=, energy = row.least_energy, side = row.side](
                                           u32 draw, bool mirrored) FURROW_INLINE_LAMBDA {
        return four_points(draw, [=](u32 word) FURROW_INLINE_LAMBDA {
          const double size =
              sqrt_of_moderate(2 * quick::minus_log(uniform(mirrored ? ~word : word), energy));
          return Factors<double>{side, size, 1 / size};
        });
      });
    }

    const TallyLayout words{Count, sobol_replicates};
    tally.add(TallyLayout::paths, u64{samples} * Twins);
    tally.add(words.replicate_count(replicate), samples);
    sums.for_each_series([&](int series, double sum, double squares) FURROW_INLINE_LAMBDA {
      book.sum.add(sum, tally.from(TallyLayout::sum(series)));
      book.sum.add(sum, tally.from(words.replicate_sum(replicate, series)));
      book.sum_of_squares.add(squares, tally.from(TallyLayout::squares(series)));
    });
    book.sum_of_squares.add(sums.products(), tally.from(TallyLayout::products));
  }
};

}  // namespace furrow::jobs::price
