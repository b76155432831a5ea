// Options on the average price. A continuous average is taken by the trapezoid rule.
#pragma once

#include "price/products/european.hpp"

namespace furrow::jobs::price {

struct AveragePayoff {
  static constexpr bool is_bridged = false;

  double strike;
  double sign;
  // Relative to the weight of any other fixing.
  double today_weight;
  double missing_last_weight;
  bool is_geometric;
  bool has_geometric_control;  ///< Otherwise the control is the arithmetic average itself.

  template <class Now>
  struct Paths : PayoffPaths {
    using Growth = typename Now::Growth;

    const AveragePayoff& terms;
    Now today;
    /// Of the prices over the spot, or for a geometric average of their logarithms.
    Growth sum = widened<Growth>(0.0);
    Batch control_sum = all_paths(0);  ///< Of the other kind.
    u32 fixings = 0;
    bool is_geometric = terms.is_geometric;
    bool needs_logarithms = terms.has_geometric_control;

    FURROW_BATCHED Paths(const AveragePayoff& terms, const Now& today) : terms(terms), today(today) {}

    template <class Years, class Blur>
    FURROW_BATCHED void watch(const Growth& growth, const Years& /*left_before*/, const Years& /*left*/,
                              const Blur& /*blur*/) {
      ++fixings;
      const Growth price = exp(growth);
      if (is_geometric) {
        sum += growth;
        control_sum += value_of(price);
      } else {
        sum += price;
        if (needs_logarithms) control_sum += value_of(growth);
      }
    }

    template <class Blur>
    [[nodiscard]] FURROW_BATCHED typename Now::Amount pay(const Growth& last, const Blur& blur) const {
      if (is_geometric) return geometric_option(today.spot(), sum, last, blur);
      const auto each_fixing = today.spot() * share();
      return blur.option(each_fixing * less_missing(sum, exp(last)),
                         fma(-terms.today_weight, each_fixing, terms.strike), terms.sign);
    }

    template <class Blur>
    [[nodiscard]] FURROW_BATCHED Batch control(const Growth& last, const Blur& blur) const {
      if (needs_logarithms)
        return value_of(geometric_option(today.inputs.spot, control_sum, value_of(last), blur));
      const Batch later = less_missing(is_geometric ? control_sum : value_of(sum), exp(value_of(last)));
      return today.inputs.spot * share() * (value_of(blur.mean(later)) + terms.today_weight);
    }

    /// 1 over the sum of the weights.
    [[nodiscard]] FURROW_BATCHED double share() const {
      return 1 / (fixings + terms.today_weight - terms.missing_last_weight);
    }

    template <class Sum>
    [[nodiscard]] FURROW_BATCHED Sum less_missing(const Sum& all, const Sum& last) const {
      return fma(-terms.missing_last_weight, last, all);
    }

    template <class Spot, class Sum, class Blur>
    [[nodiscard]] FURROW_BATCHED auto geometric_option(const Spot& spot, const Sum& logarithms,
                                                       const Sum& last, const Blur& blur) const {
      return blur.scaled(1 - terms.today_weight * share())
          .option(spot * exp(share() * less_missing(logarithms, last)), terms.strike, terms.sign);
    }
  };
};

struct Asian : Product {
  static constexpr const char* name = "asian";
  static constexpr bool watches_path = true;
  static std::vector<std::string> columns() { return {"average", "fixings", "first_fixing"}; }

  bool is_geometric;

  static Asian read(const Row& row, const Terms& /*terms*/) {
    return {{}, choice_in(row, "average", {"arithmetic", "geometric"}) == 1};
  }

  [[nodiscard]] std::array<double, 4> numbers() const { return {is_geometric ? 1.0 : 0.0}; }

  [[nodiscard]] std::optional<double> closed_form(const Terms& terms, const Market& market) const {
    if (!is_geometric || !market.is_black_scholes) return std::nullopt;
    return geometric_price(terms);
  }

  template <class Use>
  auto plan(const Terms& terms, const Market& market, const Use& use) const {
    if (terms.maturity == 0) return European::plan(terms, market, use);
    const bool continuous = terms.fixings == 0;
    const AveragePayoff payoff{
        terms.strike,         terms.sign(), continuous ? 0.5 : terms.fixes_today() ? 1 : 0,
        continuous ? 0.5 : 0, is_geometric, market.wants_control && !is_geometric && market.is_black_scholes};
    return use(payoff, course(terms, market, payoff));
  }

  [[nodiscard]] Course course(const Terms& terms, const Market& market, const AveragePayoff& payoff) const;
  /// Under Black-Scholes the geometric average is lognormal.
  static double geometric_price(const Terms& terms);
};

}  // namespace furrow::jobs::price
