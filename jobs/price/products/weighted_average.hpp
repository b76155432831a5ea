// The payoff of a dated Asian: its fixings may be uneven or past, and its average may be the strike.
#pragma once

#include "price/products/product.hpp"

namespace furrow::jobs::price {

struct WeightedAveragePayoff {
  static constexpr bool is_bridged = false;
  /// Of the fixings after today, as they would be with no cash dividends.
  enum Control : std::uint8_t { no_control, geometric_option, arithmetic_average };

  double strike;
  double sign;
  // Of the average.
  double share;  ///< In each fixing after today. 0: it is continuous, and taken by the trapezoid rule.
  double today_share;
  double past_share;
  double past;  ///< The past fixings' average. If it is geometric, the logarithm of the spot over it.
  double control_strike;
  Control control;
  bool is_geometric;
  bool is_floating;

  template <class Now>
  struct Paths : PayoffPaths {
    using Growth = typename Now::Growth;

    const WeightedAveragePayoff& terms;
    Now today;
    // Sums of growths for a geometric average, and otherwise of prices over the spot.
    Growth sum = widened<Growth>(0.0);
    Batch control_sum = all_paths(0);
    // Their latest terms.
    Growth last = widened<Growth>(terms.is_geometric ? 0.0 : 1.0);
    Batch control_last = all_paths(terms.control == geometric_option ? 0 : 1);
    Batch dropped = all_paths(0);
    double weights = 0;

    FURROW_BATCHED Paths(const WeightedAveragePayoff& terms, const Now& today) : terms(terms), today(today) {}

    template <class Years, class Blur>
    FURROW_BATCHED void age(const Growth& growth, const Years& left_before, const Years& left,
                            const Blur& /*blur*/) {
      if (terms.share != 0) return;
      const Years half = 0.5 * (left_before - left) * inverse(today.maturity());
      add_last(half);
      see(growth);
      add_last(half);
    }

    template <class Blur>
    FURROW_BATCHED void see_drop(const Growth& growth, const Batch& drop, const Blur& /*blur*/) {
      dropped += drop;
      if (terms.share == 0) see(growth);
    }

    template <class Years, class Blur>
    FURROW_BATCHED void watch(const Growth& growth, const Years& /*left_before*/, const Years& /*left*/,
                              const Blur& /*blur*/) {
      see(growth);
      add_last(terms.share);
    }

    template <class Blur>
    [[nodiscard]] FURROW_BATCHED typename Now::Amount pay(const Growth& growth, const Blur& blur) const {
      // What is fixed already goes with the strike, so that a blur's width suits the rest.
      const auto fixed =
          pick(terms.is_geometric, 0.0, fma(terms.today_share, today.spot(), terms.past_share * terms.past));
      const Growth later =
          today.spot() *
          (terms.is_geometric ? exp(fma(-terms.past_share, today.above(terms.past), sum)) : sum);
      return blur.scaled(terms.is_geometric ? 1 - terms.past_share - terms.today_share : 1)
          .option(terms.is_floating ? today.spot() * exp(growth) : later,
                  terms.is_floating ? later + fixed : widened<Growth>(terms.strike - fixed), terms.sign);
    }

    template <class Blur>
    [[nodiscard]] FURROW_BATCHED Batch control(const Batch& growth, const Blur& blur) const {
      const Batch mean = control_sum * (1 / weights);
      if (terms.control == geometric_option)
        return blur.option(today.inputs.spot * exp(mean), terms.control_strike, terms.sign);
      return today.inputs.spot * (terms.is_floating ? exp(growth) - control_sum : blur.mean(mean));
    }

    FURROW_BATCHED void see(const Growth& growth) {
      last = terms.is_geometric ? growth : exp(growth);
      if (terms.control == no_control) return;
      control_last = value_of(growth) - dropped;
      if (terms.control == arithmetic_average) control_last = exp(control_last);
    }

    template <class Weight>
    FURROW_BATCHED void add_last(const Weight& weight) {
      sum = fma(weight, last, sum);
      weights += value_of(weight);
      if (terms.control != no_control) control_sum = fma(value_of(weight), control_last, control_sum);
    }
  };
};

}  // namespace furrow::jobs::price
