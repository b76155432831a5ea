// Takes a batch of paths to maturity, under any model and for any payoff.
//
// Greeks are the derivatives that the numbers carry along each path. A payoff's kinks and jumps, and gamma,
// need more, which the path's first legs give. They are its opening.
//  - Where the payoff looks at the price on dates, the opening's normal moves all those prices alike. It is
//    not drawn: the payoff takes its mean over it, as a Blur, and so is smooth.
//  - Through bridges a payoff has no jumps. More variance in the opening then adds half of spot² × gamma for
//    each unit, so gamma is the first derivative by that stretch.
#pragma once

#include "price/engine/batch_sums.hpp"
#include "price/engine/blur.hpp"

namespace furrow::jobs::price {

template <class Model, class Payoff, bool Greeks>
class Walk {
  using Now = Today<Greeks, Payoff::is_bridged>;
  using ModelPaths = typename Model::template Paths<Now>;
  static constexpr bool is_blurred = Greeks && !Payoff::is_bridged;

 public:
  FURROW_BATCHED Walk(const PathRow& row, const Payoff& payoff)
      : row_(row), today_{row.inputs}, model_(row.model.as<Model>(), today_), product_(payoff, today_) {
    model_.log_weight += row.rarity;
  }

  template <class Sampler>
  FURROW_BATCHED void cross(const Span& span, const Grid& grid, Sampler& sampler) {
    const Grid::Cut cut = grid.cut(span);
    model_.enter(span, input<Now::time_slope>(span.years * cut.share, span.ageing * cut.share), cut.steps);
    Tilt tilt;
    tilt.is_on = row_.tilt != 0;
    u32 legs = cut.legs;
    if constexpr (Model::is_light && !Payoff::is_bridged) {
      // Where a leg is little work, the tests for a tilt and an opening would show in the time.
      if (!tilt.is_on && span.open_legs == 0) {
        for (; legs >= 2; legs -= 2) {
          const Array<Batch, 2> normals = sampler.two_normals();
          leap(false, model_.next(tilt, sampler), normals[0]);
          leap(false, model_.next(tilt, sampler), normals[1]);
        }
      }
    }
    for (u32 leg = 0; leg < legs; ++leg) {
      if constexpr (Payoff::is_bridged) {
        for (bool opens = leg < span.open_legs; bridge(span, opens, tilt, sampler);) opens = false;
      } else {
        const bool is_blur = is_blurred && leg < span.open_legs;
        steer(span, tilt);
        const auto move = model_.next(tilt, sampler);
        Batch normal = sampler.normals();
        if (tilt.is_on && !is_blur)
          shift_normals(normal, tilt.size * value_of(move.deviation), model_.log_weight);
        leap(is_blur, move, normal);
      }
    }
  }

  [[nodiscard]] FURROW_BATCHED Sample<Greeks> sample() const {
    auto value = widened<typename Now::Amount>(today_.discount() *
                                               (product_.pay(growth_, blur(opening_)) - row_.pivot));
    Sample<Greeks> sample;
    sample[control_series] = all_paths(0);
    if (row_.has_control)
      sample[control_series] =
          row_.inputs.discount * (product_.control(growth_, blur(value_of(opening_))) - row_.control_mean);
    if (row_.tilt != 0 || model_.has_weights()) {
      const auto weight = exp(max(model_.log_weight, -700.0));
      value = value * weight;
      sample[control_series] = sample[control_series] * value_of(weight);
    }
    sample[price_series] = value_of(value);
    if constexpr (Greeks) {
      sample[delta_series] = slope_of(value, By<by_spot>{});
      sample[vega_series] = slope_of(value, By<by_vol>{});
      sample[theta_series] = slope_of(value, By<by_time>{});
      sample[rho_series] = slope_of(value, By<by_rate>{});
      if constexpr (is_blurred) {
        sample[gamma_series] = slope_of(value, By<by_spot_twice>{});
      } else {
        sample[gamma_series] = 2.0 * inverse(value_of(opening_) + tiny) * slope_of(value, By<by_stretch>{});
      }
    }
    return sample;
  }

 private:
  template <class Opening>
  [[nodiscard]] FURROW_BATCHED static auto blur(const Opening& variance) {
    if constexpr (is_blurred) {
      return Blur<Opening>{variance};
    } else {
      return Sharp{};
    }
  }

  FURROW_BATCHED void steer(const Span& span, Tilt& tilt) const {
    if (!tilt.is_on) return;
    const auto pending = product_.pending(value_of(growth_), ::fabs(row_.tilt - row_.later_tilt));
    tilt.size =
        widened<Batch>(double{span.tilt} * fma(pending, row_.tilt - row_.later_tilt, row_.later_tilt));
    if constexpr (Model::has_own_factor)
      tilt.own_size = widened<Batch>(
          fma(pending, double{span.own_tilt} - span.later_own_tilt, double{span.later_own_tilt}));
  }

  /// To the next date.
  template <class Move>
  FURROW_BATCHED void leap(bool is_blur, const Move& move, const Batch& normal) {
    growth_ += move.mean;
    if (is_blur) {
      opening_ += move.variance;
    } else {
      growth_ = fma(move.deviation, normal, growth_);
    }
    const auto years_left = years_left_;
    years_left_ = years_left_ - model_.years();
    product_.watch(growth_, years_left, years_left_, blur(opening_));
  }

  /// To the next jump, if there is one in the leg, or else to its end. Returns whether any path has more to
  /// go.
  template <class Sampler>
  FURROW_BATCHED bool bridge(const Span& span, bool opens, Tilt& tilt, Sampler& sampler) {
    steer(span, tilt);
    const auto move = model_.next(tilt, sampler);
    Batch normal = sampler.normals();
    if (tilt.is_on) shift_normals(normal, tilt.size * value_of(move.deviation), model_.log_weight);

    // A stretch is more time before today. The start moves back by the carry that this adds.
    const auto stretch = [share = opens ? 1.0 : 0.0](const auto& speed) {
      return nudge<Now::stretch_slope>([&](auto /*by*/) { return share * value_of(speed); });
    };
    const auto way = model_.bridge(move);
    const auto from = growth_ - stretch(model_.carried());
    growth_ = fma(move.deviation, normal, growth_ + move.mean);
    if constexpr (Greeks) {
      growth_ += stretch(0.5 * fma(value_of(move.deviation), normal, -value_of(move.variance)));
      if (opens) opening_ += move.variance;
    }
    const auto longer = stretch(way.years);
    product_.watch(from, growth_,
                   bridge_of(way.variance + stretch(move.variance), way.skew, way.years + longer),
                   years_left_ + longer, sampler);
    years_left_ = years_left_ - way.years;
    return model_.jump(growth_, tilt, sampler);
  }

  using Growth = typename Now::Growth;
  using Variance = typename ModelPaths::Variance;
  using YearsLeft = typename ModelPaths::Years;

  const PathRow& row_;
  Now today_;
  ModelPaths model_;
  typename Payoff::template Paths<Now> product_;
  Growth growth_ = widened<Growth>(0.0);
  Variance opening_ = widened<Variance>(0.0);
  YearsLeft years_left_ = widened<YearsLeft>(today_.maturity());
};

}  // namespace furrow::jobs::price
