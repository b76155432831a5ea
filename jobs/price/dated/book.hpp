// Dated rows, as the engine's kernel reads them.
#pragma once

#include "price/dated/today.hpp"
#include "price/engine/path_kernel.hpp"
#include "price/models/local_vol_paths.hpp"

namespace furrow::jobs::price {

/// Where numbers carry no second derivative, gamma comes from deltas at two more spots, on the same normals.
struct Stencil {
  /// Its step, in deviations, is this times the square of the smoothing. Their biases then fall alike.
  static constexpr double step_share = 0.25;
  static constexpr u32 points = 3;

  double deviation = 0;  ///< Over which delta is smooth. 0: no gamma is wanted.
  double room = 0;       ///< The spot may not move further than this towards a barrier or an extreme.
  double away = 1;       ///< The sign of a move from there.

  struct Point {
    double shift;
    double weight;  ///< Of its delta times its spot, in gamma times the square of the row's.
  };

  /// The first is the row's own spot.
  [[nodiscard]] FURROW_INLINE Point point(u32 place, double smoothing) const {
    const double wanted = step_share * smoothing * smoothing * deviation;
    if (wanted < 4 * room) {
      const double step = (place == 1 ? 1 : -1) * lesser(wanted, 0.99 * room);
      return place == 0 ? Point{0, -1} : Point{step, 0.5 / step};
    }
    const double step = away * wanted;
    return {place * step, place == 0 ? -1 - 1.5 / step : (place == 1 ? 2 : -0.5) / step};
  }
};

struct DatedRow : PathRow {
  DatedInputs more;
  u64 samples;
  Stencil stencil;
  /// The square of the smoothing halves at each of these levels, so that its bias falls with the noise.
  Levels narrowing;
  double first_smoothing;
  bool has_greeks;

  [[nodiscard]] FURROW_INLINE double smoothing(u64 sample) const {
    return first_smoothing * sqrt(1.0 / (1U << narrowing.of(sample)));
  }
};

/// A kernel takes long to compile, so these choose their sampler as they run.
class EitherSampler {
 public:
  static constexpr u32 replicates = 0;

  FURROW_BATCHED EitherSampler(u64 key, SobolBridge& bridge, bool is_sobol)
      : pseudo_(key), sobol_(key, bridge), is_sobol_(is_sobol) {}

  FURROW_BATCHED void start(u64 batch, bool mirrored) {
    is_sobol_ ? sobol_.start(batch, mirrored) : pseudo_.start(batch, mirrored);
  }
  FURROW_BATCHED Batch normals() { return is_sobol_ ? sobol_.normals() : pseudo_.normals(); }
  FURROW_BATCHED Batch uniforms() { return is_sobol_ ? sobol_.uniforms() : pseudo_.uniforms(); }
  FURROW_BATCHED ModelDraws model_draws() { return is_sobol_ ? sobol_.model_draws() : pseudo_.model_draws(); }

 private:
  PseudoSampler pseudo_;
  SobolSampler sobol_;
  bool is_sobol_;
};

/// It provides what a PathBook does.
struct DatedBook {
  using Row = DatedRow;
  static constexpr u32 first_kernel = Seat::dated_paths;

  const Seat* seats;
  const DatedRow* rows;
  const Span* spans;
  const Period* periods;  ///< One for each span.
  const double* vol_pool;
  SobolTables tables;
  TallyLayout layout;  ///< Rows whose tallies have another are left to another kernel.
  u32 twins;

  [[nodiscard]] FURROW_INLINE bool takes(const Row& row) const {
    return row.has_greeks == (layout.series == all_series);
  }
  [[nodiscard]] FURROW_INLINE static u64 samples_of(const Row& row) { return row.samples; }

  template <class Model, bool Bridged, bool Greeks>
  FURROW_BATCHED Sample<Greeks> sample(const Row& row, const Grid& grid, u64 batch, bool mirrored,
                                       EitherSampler& sampler) const {
    constexpr bool has_stencil = Greeks && (Bridged || Model::is_local);
    using Now = DatedToday<Greeks, Bridged, !has_stencil>;
    const double smoothing = Greeks ? row.smoothing(batch * batch_paths) : 0;
    const auto walk = [&](double shift) {
      sampler.start(batch, mirrored);
      return row.payoff.choose([&]<class Payoff>(const Payoff& payoff) -> Sample<Greeks> {
        if constexpr (Payoff::is_bridged == Bridged && !std::is_same_v<Payoff, AveragePayoff>) {
          const Period* period = periods + row.first_span;
          Walk<Model, Payoff, Now> paths(row, payoff,
                                         {row.inputs, row.more, period, vol_pool, shift, smoothing});
          for (u32 span = row.first_span; span < row.first_span + row.spans; ++span) {
            period = periods + span;
            paths.cross(spans[span], grid, sampler);
          }
          return paths.sample();
        } else {
          __builtin_unreachable();
        }
      });
    };
    if constexpr (has_stencil) {
      Batch gamma = all_paths(0);
      for (u32 place = row.stencil.deviation == 0 ? 0 : Stencil::points - 1;; --place) {
        const Stencil::Point point =
            row.stencil.deviation == 0 ? Stencil::Point{} : row.stencil.point(place, smoothing);
        Sample<Greeks> own = walk(point.shift);
        gamma = fma(point.weight, own[delta_series], gamma);
        if (place != 0) continue;
        own[gamma_series] = gamma;
        return own;
      }
    } else {
      return walk(0);
    }
  }
};

template <class Model, bool Bridged, bool Greeks>
using DatedKernel = PathKernel<Model, Bridged, EitherSampler, Greeks, DatedBook>;

/// Each model has files of its own that define this.
template <class Model>
Kernel bind_paths(const Device& device, const DatedBook& book, bool bridged);

}  // namespace furrow::jobs::price
