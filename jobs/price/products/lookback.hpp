// Options on the highest or lowest price: against a strike, or without one, against the final price.
#pragma once

#include "price/products/product.hpp"

namespace furrow::jobs::price {

struct LookbackTerms {
  double level;  ///< That a new extreme must pass to count: the old one, the strike, or today's price.
  double above_level;
  double strike;
  double side;  ///< 1: the extreme is the maximum.
  bool level_is_spot;
  bool is_floating;
};

template <bool Bridged>
struct LookbackPayoff : LookbackTerms {
  static constexpr bool is_bridged = Bridged;

  template <class Now>
  struct Paths : PayoffPaths {
    using Growth = typename Now::Growth;
    static constexpr double none_yet = -100;

    const LookbackTerms& terms;
    Now today;
    double side = terms.side;
    Growth record = widened<Growth>(double{none_yet});  ///< The greatest growth from today on, times `side`.

    FURROW_BATCHED Paths(const LookbackTerms& terms, const Now& today) : terms(terms), today(today) {}

    template <class Years, class Blur>
    FURROW_BATCHED void watch(const Growth& growth, const Years& /*left_before*/, const Years& /*left*/,
                              const Blur& blur) {
      record = max(record, side * growth, blur);
    }

    template <class Blur>
    FURROW_BATCHED void see_drop(const Growth& growth, const Batch& /*drop*/, const Blur& /*blur*/) {
      if constexpr (Bridged) record = max(record, side * growth);
    }

    /// Draws the bridge's extreme, by inverting its distribution. `reach` is its height above one end plus
    /// that above the other.
    template <class Bridge, class Years, class Sampler>
    FURROW_BATCHED void watch(const Growth& from, const Growth& to, const Bridge& bridge,
                              const Years& /*left*/, Sampler& sampler) {
      const Batch size = minus_log(sampler.uniforms());
      const Growth rise = to - from;
      const auto lean = side * bridge.skew * size;
      const Growth reach =
          lean + root(fma(lean, lean, fma(rise, rise, fma(2.0 * size, bridge.variance, tiny))));
      record = max(record, 0.5 * fma(side, from + to, reach));
      if constexpr (!is_zero<decltype(bridge.skew)>) record = max(record, side * to);
    }

    [[nodiscard]] FURROW_BATCHED Batch pending(const Batch& /*growth*/, double /*steepness*/) const {
      return pick(value_of(record) > -side * terms.above_level, 0.0, 1.0);
    }

    template <class Blur>
    [[nodiscard]] FURROW_BATCHED typename Now::Amount pay(const Growth& growth, const Blur& blur) const {
      const auto level = pick(terms.level_is_spot, today.spot(), terms.level);
      const auto gain = blur.option(today.spot() * exp(side * record), level, side);
      if (terms.is_floating) return fma(side, level - blur.mean(today.spot() * exp(growth)), gain);
      return fma(side, level - terms.strike, gain);
    }

    template <class Any, class Blur>
    [[nodiscard]] FURROW_BATCHED auto control(const Any& growth, const Blur& blur) const {
      return blur.mean(today.inputs.spot * exp(value_of(growth)));
    }
  };
};

struct Lookback : Product {
  static constexpr const char* name = "lookback";
  static constexpr bool watches_path = true;
  static constexpr bool needs_strike = false;
  static std::vector<std::string> columns() { return {"extreme", "fixings", "first_fixing"}; }

  double extreme;  ///< So far.
  double side;     ///< 1: it is the maximum.
  bool is_floating;

  static Lookback read(const Row& row, const Terms& terms) {
    const bool floating = !row.has("strike");
    return {{},
            row.has("extreme") ? plain_number(row, "extreme", smallest_price, largest_price) : terms.spot,
            floating ? -terms.sign() : terms.sign(),
            floating};
  }

  [[nodiscard]] std::array<double, 4> numbers() const { return {extreme, side, is_floating ? 1.0 : 0.0}; }

  [[nodiscard]] std::optional<double> closed_form(const Terms& terms, const Market& market) const;

  template <class Use>
  auto plan(const Terms& terms, const Market& /*market*/, const Use& use) const {
    LookbackTerms payoff{};
    const Course course = prepare(terms, payoff);
    return course.watching == Course::through_bridges ? use(LookbackPayoff<true>{payoff}, course)
                                                      : use(LookbackPayoff<false>{payoff}, course);
  }

 private:
  [[nodiscard]] Course prepare(const Terms& terms, LookbackTerms& payoff) const;
};

}  // namespace furrow::jobs::price
