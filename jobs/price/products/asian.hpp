// Options on the average price. A continuous average is taken by the trapezoid rule.
#pragma once

#include "price/products/european.hpp"

namespace furrow::jobs::price {

/// (e^x - 1) / x.
inline double mean_of_exponential(double x) {
  return std::fabs(x) < 1e-3 ? 1 + x / 2 * (1 + x / 3 * (1 + x / 4)) : (exp(x) - 1) / x;
}

/// A flat row's. weighted_average.hpp has the others'.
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
    // Sums over the fixings. To add to both costs less than to choose.
    Growth growths = widened<Growth>(0.0);
    Growth prices = widened<Growth>(0.0);  ///< Over the spot.
    u32 fixings = 0;

    FURROW_BATCHED Paths(const AveragePayoff& terms, const Now& today) : terms(terms), today(today) {}

    template <class Years, class Blur>
    FURROW_BATCHED void watch(const Growth& growth, const Years& /*left_before*/, const Years& /*left*/,
                              const Blur& /*blur*/) {
      ++fixings;
      growths += growth;
      prices += exp(growth);
    }

    template <class Blur>
    [[nodiscard]] FURROW_BATCHED typename Now::Amount pay(const Growth& last, const Blur& blur) const {
      // Today's fixing is not shifted: it lowers the strike, or a geometric average's share of the shift.
      const bool geometric = terms.is_geometric;
      const double today_share = terms.today_weight * share();
      const Growth average = geometric ? geometric_average(growths, last) : later_average(prices, last);
      return blur.scaled(geometric ? 1 - today_share : 1)
          .option(today.spot() * average, fma(geometric ? 0 : -today_share, today.spot(), terms.strike),
                  terms.sign);
    }

    template <class Blur>
    [[nodiscard]] FURROW_BATCHED Batch control(const Growth& last, const Blur& blur) const {
      const double today_share = terms.today_weight * share();
      if (!terms.has_geometric_control)
        return today.inputs.spot * (blur.mean(later_average(value_of(prices), value_of(last))) + today_share);
      return blur.scaled(1 - today_share)
          .option(today.inputs.spot * geometric_average(value_of(growths), value_of(last)), terms.strike,
                  terms.sign);
    }

    /// 1 over the sum of the weights.
    [[nodiscard]] FURROW_BATCHED double share() const {
      return 1 / (fixings + terms.today_weight - terms.missing_last_weight);
    }

    template <class Sum>
    [[nodiscard]] FURROW_BATCHED Sum geometric_average(const Sum& sum, const Sum& last) const {
      return exp(share() * fma(-terms.missing_last_weight, last, sum));
    }

    /// What the fixings after today add to the arithmetic average.
    template <class Sum>
    [[nodiscard]] FURROW_BATCHED Sum later_average(const Sum& sum, const Sum& last) const {
      return share() *
             (terms.missing_last_weight == 0 ? sum : fma(-terms.missing_last_weight, exp(last), sum));
    }
  };
};

struct Asian : Product {
  static constexpr const char* name = "asian";
  static constexpr bool watches_path = true;
  static std::vector<std::string> columns() { return {"average", "fixings", "first_fixing"}; }

  bool is_geometric;
  bool is_floating = false;  ///< Whether the average is the strike, of an option on the final price.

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
