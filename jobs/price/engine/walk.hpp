// Takes a batch of paths to maturity, under any model and for any payoff.
//
// Greeks are the derivatives that the numbers carry along each path. A payoff's kinks and jumps, and gamma,
// need more, which the path's first legs give. They are its opening.
//  - Where the payoff looks at the price on dates, the opening's normal moves all those prices alike. It is
//    not drawn: the payoff takes its mean over it, as a Blur, and so is smooth.
//  - Through bridges a payoff has no jumps. More variance in the opening then adds half of spot² × gamma for
//    each unit, so gamma is the first derivative by that stretch.
// A dated row has an opening only of the first kind, and only where no dividend follows it. Otherwise its
// payoff takes a Smoothing, and dated/book.hpp has the rest of its gamma.
#pragma once

#include "price/engine/batch_sums.hpp"
#include "price/engine/smoothing.hpp"

namespace furrow::jobs::price {

/// `Now` is a Today or a DatedToday.
template <class Model, class Payoff, class Now>
class Walk {
  static constexpr bool has_greeks = Now::has_greeks;
  using ModelPaths = typename Model::template Paths<Now>;
  static constexpr bool is_blurred = has_greeks && !Payoff::is_bridged && !Model::is_local;
  static constexpr bool is_smoothed = has_greeks && Now::is_dated;

 public:
  FURROW_BATCHED Walk(const PathRow& row, const Payoff& payoff, const Now& today)
      : row_(row), today_(today), model_(row.model.as<Model>(), today_), product_(payoff, today_) {
    model_.log_weight += row.rarity;
  }

  template <class Sampler>
  FURROW_BATCHED void cross(const Span& span, const Grid& grid, Sampler& sampler) {
    const Grid::Cut cut = grid.cut(span);
    model_.enter(span, input<Now::time_slope>(span.years * cut.share, span.ageing * cut.share), cut.steps);
    Tilt tilt;
    tilt.is_on = row_.tilt != 0;
    u32 legs = cut.legs;
    if constexpr (Model::is_light && !Payoff::is_bridged && !Now::is_dated) {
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
      if constexpr (Model::is_local) model_.locate(growth_);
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
      if constexpr (Now::is_dated) {
        if (!grid.watches_steps || leg + 1 == legs) meet_date();
      }
    }
  }

  [[nodiscard]] FURROW_BATCHED Sample<has_greeks> sample() const {
    auto value = widened<typename Now::Amount>(today_.discount() *
                                               (product_.pay(growth_, blur(opening_)) - row_.pivot));
    Sample<has_greeks> sample;
    sample[control_series] = all_paths(0);
    if (row_.has_control) sample[control_series] = row_.inputs.discount * (control() - row_.control_mean);
    if (row_.tilt != 0 || model_.has_weights()) {
      const auto weight = exp(max(model_.log_weight, -700.0));
      value = value * weight;
      sample[control_series] = sample[control_series] * value_of(weight);
    }
    sample[price_series] = value_of(value);
    if constexpr (has_greeks) {
      sample[delta_series] = slope_of(value, By<by_spot>{});
      sample[vega_series] = slope_of(value, By<by_vol>{});
      sample[theta_series] = slope_of(value, By<by_time>{});
      sample[rho_series] = slope_of(value, By<by_rate>{});
      if constexpr (Now::stretch_slope == 0) {
        sample[gamma_series] = widened<Batch>(slope_of(value, By<by_spot_twice>{}));
      } else {
        sample[gamma_series] = 2.0 * inverse(value_of(opening_) + tiny) * slope_of(value, By<by_stretch>{});
      }
    }
    return sample;
  }

 private:
  template <class Opening>
  [[nodiscard]] FURROW_BATCHED auto blur(const Opening& variance) const {
    if constexpr (is_blurred && is_smoothed) {
      return BlurOrSmoothing<Opening>{today_.more.has_opening, {variance}, smoothing()};
    } else if constexpr (is_blurred) {
      return Blur<Opening>{variance};
    } else if constexpr (is_smoothed) {
      return smoothing();
    } else {
      return Sharp{};
    }
  }

  [[nodiscard]] FURROW_BATCHED Smoothing smoothing() const {
    return {dated_.variance, dated_.leg_variance, today_.smoothing, dated_.has_dropped};
  }

  /// A dated row's is of the price with no cash dividends, whose mean is known.
  [[nodiscard]] FURROW_BATCHED Batch control() const {
    if constexpr (Now::is_dated) {
      return product_.control(value_of(growth_) - dated_.dropped, blur(value_of(opening_)));
    } else {
      return product_.control(growth_, blur(value_of(opening_)));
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
    if constexpr (Now::is_dated) {
      note_variance(move);
      product_.age(growth_, years_left, years_left_, blur(opening_));
    } else {
      product_.watch(growth_, years_left, years_left_, blur(opening_));
    }
  }

  template <class Move>
  FURROW_BATCHED void note_variance(const Move& move) {
    if constexpr (is_smoothed) {
      if constexpr (Model::is_local) {
        const double vol = today_.period->vol.value;
        dated_.leg_variance = all_paths(vol * vol * value_of(model_.years()));
      } else {
        dated_.leg_variance = widened<Batch>(value_of(move.variance));
      }
      dated_.variance = fma(today_.period->exposure, dated_.leg_variance, dated_.variance);
    }
  }

  /// At the end of a period's leg.
  FURROW_BATCHED void meet_date() {
    if (today_.period->cash.value != 0) {
      const Batch before = value_of(growth_);
      pay_dividend();
      const Batch drop = value_of(growth_) - before;
      dated_.dropped += drop;
      dated_.has_dropped = true;
      product_.see_drop(growth_, drop, blur(opening_));
    }
    if constexpr (!Payoff::is_bridged) {
      if (today_.period->fixes) product_.watch(growth_, years_left_, years_left_, blur(opening_));
    }
  }

  FURROW_BATCHED void pay_dividend() {
    if constexpr (Model::is_local) {
      growth_ += model_.drop();
    } else {
      // The growth of a price of 0: so low that its share in any geometric average makes that 0 too.
      constexpr double worthless = -1e6;
      const auto cash = today_.cash() * inverse(today_.spot());
      Growth left = exp(growth_) - cash;
      if constexpr ((Now::spot_slopes & by_spot_twice) != 0)
        add_bend(left, smoothing().bend_at_floor(left, cash.value));
      growth_ = pick(left > tiny, logarithm(max(left, tiny)), worthless);
    }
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
    if constexpr (Now::is_dated) note_variance(move);
    if constexpr (Now::stretch_slope != 0) {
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

  struct Dated {
    Batch dropped = all_paths(0);  ///< What cash dividends have added to the growth.
    bool has_dropped = false;
    // For a Smoothing.
    Batch variance = all_paths(0);
    Batch leg_variance = all_paths(0);
  };

  const PathRow& row_;
  Now today_;
  ModelPaths model_;
  typename Payoff::template Paths<Now> product_;
  Growth growth_ = widened<Growth>(0.0);
  Variance opening_ = widened<Variance>(0.0);
  YearsLeft years_left_ = widened<YearsLeft>(today_.maturity());
  std::conditional_t<Now::is_dated, Dated, Zero> dated_;
};

}  // namespace furrow::jobs::price
