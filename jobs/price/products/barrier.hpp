// Options that a barrier knocks out or in.
#pragma once

#include "price/engine/blur.hpp"
#include "price/products/european.hpp"

namespace furrow::jobs::price {

struct BarrierTerms {
  FinalPayoff vanilla;
  double above_barrier;
  double side;  ///< 1: the barrier is below.
  double rebate;
  bool knocks_in;
  bool has_vanilla_control;  ///< Otherwise the control is the final price.

  [[nodiscard]] FURROW_BATCHED bool pays_at_hit() const { return rebate != 0 && !knocks_in; }

  template <class Blur>
  [[nodiscard]] FURROW_BATCHED Batch control(double spot, const Batch& growth, const Blur& blur) const {
    if (has_vanilla_control) return vanilla.pay(growth + vanilla.above_strike, blur);
    return blur.mean(spot * exp(growth));
  }
};

template <bool Bridged>
struct BarrierPayoff;

/// On dates.
template <>
struct BarrierPayoff<false> : BarrierTerms {
  static constexpr bool is_bridged = false;

  template <class Now>
  struct Paths : PayoffPaths {
    using Growth = typename Now::Growth;
    using Amount = typename Now::Amount;
    static constexpr double out_of_reach = 100;

    const BarrierTerms& terms;
    Now today;
    double side = terms.side;
    bool pays_at_hit = terms.pays_at_hit();
    Growth nearest = widened<Growth>(double{out_of_reach});  ///< The least growth so far, times `side`.
    Amount interest = widened<Amount>(0.0);                  ///< That 1 paid at the hit has earned.

    FURROW_BATCHED Paths(const BarrierTerms& terms, const Now& today) : terms(terms), today(today) {}

    template <class Years, class Blur>
    FURROW_BATCHED void age(const Growth& /*growth*/, const Years& left_before, const Years& left,
                            const Blur& blur) {
      if (pays_at_hit)
        interest += (1.0 - alive(blur)) * (exp(today.interest(left_before)) - exp(today.interest(left)));
    }

    template <class Years, class Blur>
    FURROW_BATCHED void watch(const Growth& growth, const Years& left_before, const Years& left,
                              const Blur& blur) {
      if constexpr (!Now::is_dated) age(growth, left_before, left, blur);
      nearest = min(nearest, side * growth, blur);
    }

    [[nodiscard]] FURROW_BATCHED Batch pending(const Batch& /*growth*/, double /*steepness*/) const {
      return pick(side * value_of(above_barrier()) > 0.0, 1.0, 0.0);
    }

    template <class Blur>
    [[nodiscard]] FURROW_BATCHED Amount pay(const Growth& growth, const Blur& blur) const {
      // The option where the paths are on its side of the barrier, as well as of the strike.
      const FinalPayoff& vanilla = terms.vanilla;
      const Amount above_strike = growth + today.above(vanilla.above_strike);
      const Amount above_both =
          vanilla.side * min(vanilla.side * above_strike, vanilla.side * above_barrier());
      const auto legs = blur.beyond(above_both, vanilla.side);
      Amount value = fma(vanilla.assets_at_strike * exp(above_strike - above_both), legs.asset,
                         vanilla.cash * legs.unit);
      if ((side == vanilla.side) == terms.knocks_in) value = vanilla.pay(above_strike, blur) - value;
      if (terms.rebate == 0) return value;
      const Amount not_hit = alive(blur);
      return fma(terms.rebate, pick(terms.knocks_in, not_hit, 1.0 - not_hit + interest), value);
    }

    template <class Any, class Blur>
    [[nodiscard]] FURROW_BATCHED Batch control(const Any& growth, const Blur& blur) const {
      return terms.control(today.inputs.spot, value_of(growth), blur);
    }

    [[nodiscard]] FURROW_BATCHED Amount above_barrier() const {
      return fma(side, nearest, today.above(terms.above_barrier));
    }
    template <class Blur>
    [[nodiscard]] FURROW_BATCHED Amount alive(const Blur& blur) const {
      return blur.beyond(above_barrier(), side).unit;
    }
  };
};

/// At all times. A path carries its chance of not having hit, given the ends of its bridges.
template <>
struct BarrierPayoff<true> : BarrierTerms {
  static constexpr bool is_bridged = true;

  template <class Now>
  struct Paths : PayoffPaths {
    using Growth = typename Now::Growth;
    using Amount = typename Now::Amount;

    const BarrierTerms& terms;
    Now today;
    double side = terms.side;
    double above_barrier = terms.above_barrier;
    bool pays_at_hit = terms.pays_at_hit();
    Amount alive = widened<Amount>(1.0);
    /// The chance of a hit. Where a rebate is paid then, with its interest.
    Amount hits = widened<Amount>(0.0);

    FURROW_BATCHED Paths(const BarrierTerms& terms, const Now& today) : terms(terms), today(today) {}

    /// Sees a bridge, which starts `left` years before maturity.
    template <class Bridge, class Years, class Sampler>
    FURROW_BATCHED void watch(const Growth& from, const Growth& to, const Bridge& bridge, const Years& left,
                              Sampler& sampler) {
      const auto clearance = side * today.above(above_barrier);
      const Amount start = max(fma(side, from, clearance), 1e-20);
      const Amount signed_end = fma(side, to, clearance);
      const Amount end = max(signed_end, 0.0);
      const Amount hit =
          alive * exp(max(-start * end * inverse(fma(0.5, variance_to(start + end, bridge), tiny)), -700.0));
      alive = alive - hit;
      if (pays_at_hit) {
        hits += hit * interest_from_hit(start, max(signed_end, -signed_end), bridge, left, sampler.normals());
      } else if (terms.knocks_in) {
        hits += hit;
      }
    }

    /// Before maturity the value has no jump at the barrier, since a path just above it would soon hit.
    template <class Blur>
    FURROW_BATCHED void see_drop(const Growth& growth, const Batch& drop, const Blur& blur) {
      if (side < 0) return;
      const double left = today.period->later_years;
      const Amount hit =
          alive * (1.0 - blur.is_above(growth + today.above(above_barrier), (left == 0 ? -1.0 : 0.0) * drop));
      alive = alive - hit;
      hits += pays_at_hit ? hit * exp(today.interest(left)) : hit;
    }

    [[nodiscard]] FURROW_BATCHED Batch pending(const Batch& growth, double steepness) const {
      const Batch distance = max(side * (growth + above_barrier), 0.0);
      const Batch untouched = value_of(alive) * exp(max(-steepness * distance, -200.0));
      return untouched * inverse(untouched + (1.0 - value_of(alive)));
    }

    template <class Blur>
    [[nodiscard]] FURROW_BATCHED Amount pay(const Growth& growth, const Blur& /*blur*/) const {
      const Amount vanilla = terms.vanilla.pay(growth + today.above(terms.vanilla.above_strike), Sharp{});
      return terms.knocks_in ? fma(hits, vanilla, terms.rebate * alive)
                             : fma(alive, vanilla, terms.rebate * hits);
    }

    template <class Any, class Blur>
    [[nodiscard]] FURROW_BATCHED Batch control(const Any& growth, const Blur& blur) const {
      return terms.control(today.inputs.spot, value_of(growth), blur);
    }

    template <class Bridge>
    [[nodiscard]] FURROW_BATCHED auto variance_to(const Amount& distances, const Bridge& bridge) const {
      if constexpr (is_zero<decltype(bridge.skew)>) {
        return bridge.variance;
      } else {
        return max(fma(-side * bridge.skew, distances, bridge.variance), 0.25 * bridge.variance);
      }
    }

    /// What 1 paid at the hit is worth at maturity. Given a hit, (time before it) / (time after it) is
    /// inverse Gaussian. This takes the mean over both roots of Michael, Schucany and Haas's transform
    /// (1976).
    template <class Bridge, class Years>
    [[nodiscard]] FURROW_BATCHED Amount interest_from_hit(const Amount& start, const Amount& end,
                                                          const Bridge& bridge, const Years& left,
                                                          const Batch& normal) const {
      const Amount nearness = inverse(start);
      const Amount ratio = end * nearness;
      const Amount noise = fma(0.5 * normal * normal * bridge.variance, nearness * nearness, tiny);
      const Amount early = ratio + noise + root(noise * fma(2.0, ratio, noise));
      const auto grown = [&](const Amount& share) {
        return exp(today.interest(fma(-share, bridge.years, left)));
      };
      return fma(early, grown(inverse(1.0 + early)),
                 ratio * grown(early * inverse(fma(ratio, ratio, early)))) *
             inverse(early + ratio);
    }
  };
};

struct Barrier : Product {
  static constexpr const char* name = "barrier";
  static constexpr bool watches_path = true;
  static std::vector<std::string> columns() {
    return {"barrier", "barrier_type", "rebate", "fixings", "first_fixing"};
  }

  double level;
  double side;  ///< 1: the barrier is below.
  bool knocks_in;
  bool was_hit;  ///< Before today. A knock-out's rebate has then been paid.
  double rebate;

  static Barrier read(const Row& row, const Terms& /*terms*/) {
    const std::size_t type = choice_in(row, "barrier_type", {"down-out", "down-in", "up-out", "up-in"});
    return {{},
            plain_number(row, "barrier", smallest_price, largest_price),
            type < 2 ? 1.0 : -1.0,
            type % 2 == 1,
            false,
            row.has("rebate") ? plain_number(row, "rebate", 0, largest_price) : 0};
  }

  [[nodiscard]] std::array<double, 4> numbers() const { return {level, side, knocks_in ? 1.0 : 0.0, rebate}; }

  [[nodiscard]] bool is_past(const Terms& terms) const { return side * (terms.spot - level) <= 0; }
  /// Between its fixings, a barrier does not see the price.
  [[nodiscard]] bool is_hit(const Terms& terms) const {
    return is_past(terms) && (terms.fixings == 0 || terms.first_fixing == 0);
  }

  [[nodiscard]] std::optional<double> closed_form(const Terms& terms, const Market& market) const;

  template <class Use>
  auto plan(const Terms& terms, const Market& market, const Use& use) const {
    if (was_hit) return knocks_in ? European::plan(terms, market, use) : FinalPayoff::plan_sure({}, use);
    if (is_hit(terms) || terms.maturity == 0) {
      return is_hit(terms) == knocks_in ? European::plan(terms, market, use)
                                        : FinalPayoff::plan_sure({.cash_today = rebate}, use);
    }
    if (market.model.deviation == 0 && !market.is_dated && terms.fixings == 0 &&
        side * (forward_of(terms) - level) > 0)
      return knocks_in ? FinalPayoff::plan_sure({.cash = rebate}, use) : European::plan(terms, market, use);
    if (market.fixes_at_maturity && is_worthless(terms)) return FinalPayoff::plan_sure({}, use);
    BarrierTerms payoff{};
    const Course course = prepare(terms, market, payoff);
    return terms.fixings == 0 ? use(BarrierPayoff<true>{payoff}, course)
                              : use(BarrierPayoff<false>{payoff}, course);
  }

 private:
  [[nodiscard]] bool is_worthless(const Terms& terms) const;
  [[nodiscard]] Goal goal(const Terms& terms) const;
  [[nodiscard]] Course prepare(const Terms& terms, const Market& market, BarrierTerms& payoff) const;
};

}  // namespace furrow::jobs::price
