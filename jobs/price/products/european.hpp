// Calls and puts, and the payoff of all that looks at the final price alone.
#pragma once

#include "price/products/product.hpp"

namespace furrow::jobs::price {

/// Hands over assets and cash if the price ends strictly on one side of the strike.
struct FinalPayoff {
  static constexpr bool is_bridged = false;

  double above_strike;
  double side;
  double assets_at_strike;  ///< Their number times the strike.
  double cash;

  template <class Now>
  struct Paths : PayoffPaths {
    const FinalPayoff& terms;
    Now today;

    FURROW_BATCHED Paths(const FinalPayoff& terms, const Now& today) : terms(terms), today(today) {}

    template <class Blur>
    [[nodiscard]] FURROW_BATCHED auto pay(const typename Now::Growth& growth, const Blur& blur) const {
      return terms.pay(growth + today.above(terms.above_strike), blur);
    }

    template <class Growth, class Blur>
    [[nodiscard]] FURROW_BATCHED auto control(const Growth& growth, const Blur& blur) const {
      return blur.mean(today.inputs.spot * exp(value_of(growth)));
    }
  };

  template <class Above, class Blur>
  [[nodiscard]] FURROW_BATCHED auto pay(const Above& above, const Blur& blur) const {
    const auto legs = blur.beyond(above, side);
    return fma(assets_at_strike, legs.asset, cash * legs.unit);
  }

  static FinalPayoff of(const Terms& terms, double side, double assets, double cash) {
    return {terms.above(terms.strike), side, assets * greater(terms.strike, Terms::least_level * terms.spot),
            cash};
  }

  static FinalPayoff vanilla(const Terms& terms) {
    return of(terms, terms.sign(), terms.sign(), -terms.sign() * terms.strike);
  }

  /// What is likely to be paid is priced as sure, less what the other side loses.
  template <class Use>
  static auto plan(const Terms& terms, const Market& market, double assets, double cash, const Use& use) {
    const double lead =
        terms.sign() * (terms.above(terms.strike) + (terms.rate - terms.dividend) * terms.maturity);
    const bool is_likely =
        terms.is_call
            ? lead > market.model.deviation || terms.strike == 0 || (assets != 0 && market.avoids_calls)
            : lead > market.model.deviation && market.model.tail_deviation < 1 && !market.avoids_calls;
    // A dated asset's worth at maturity is not known.
    const bool is_simulated = market.is_dated && assets != 0;
    const bool by_parity = is_likely && !is_simulated;
    const double side = by_parity ? -terms.sign() : terms.sign();
    const bool is_settled =
        (assets == 0 && cash == 0) || (terms.strike == 0 && !(is_simulated && terms.is_call));
    const double share = is_settled ? 0 : by_parity ? -1 : 1;
    return use(of(terms, side, share * assets, share * cash),
               Course{.sure = by_parity ? Sure{assets, cash} : Sure{},
                      .goal = {Goal::ends_past, side, -terms.above(terms.strike)},
                      .control_mean = forward_of(terms),
                      .is_bounded = side < 0 || assets == 0,
                      .is_below_price = is_simulated && terms.is_call,
                      .is_settled = is_settled,
                      .largest_amount = std::fabs(cash),
                      .jump = std::fabs(assets * terms.strike + cash),
                      .jump_level = terms.strike});
  }

  /// For a row that has nothing left to simulate.
  template <class Use>
  static auto plan_sure(const Sure& sure, const Use& use) {
    return use(FinalPayoff{0, 1, 0, 0}, Course{.sure = sure, .is_settled = true});
  }
};

struct European : Product {
  static constexpr const char* name = "european";

  static European read(const Row& /*row*/, const Terms& /*terms*/) { return {}; }

  [[nodiscard]] static std::optional<double> closed_form(const Terms& terms, const Market& market) {
    const std::optional<Legs> legs = market.legs();
    return legs ? std::optional(legs->vanilla(terms)) : std::nullopt;
  }

  /// Returns use(payoff, course).
  template <class Use>
  static auto plan(const Terms& terms, const Market& market, const Use& use) {
    return FinalPayoff::plan(terms, market, terms.sign(), -terms.sign() * terms.strike, use);
  }
};

}  // namespace furrow::jobs::price
