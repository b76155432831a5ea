// How one row is simulated. It depends on that row and the method alone.
#pragma once

#include "price/method.hpp"
#include "price/path_kernel.hpp"

namespace furrow::jobs::price {

/// Past this vol × √maturity, a call's variance lies in paths too rare to draw. The put's payoff is bounded,
/// and parity gives the call.
inline constexpr double largest_direct_call = 2;

/// Whether the row goes to EuropeanKernel, which is several times faster.
bool is_plain_european(const Contract& contract, const Method& method);

PathTally tally_layout(const Method& method);

/// The memory that rows take once they are read: what the kernels need, and the tallies. `plain` of them are
/// plain Europeans.
double pricing_bytes(u64 rows, u64 plain, const Method& method);

struct Plan {
  /// `contract` must outlive it.
  Plan(const Contract& contract, const Method& method);

  const Contract& contract;
  ModelTraits model;
  ProductTraits product;
  Market market;
  Schedule schedule;
  bool has_step_bias;
  bool by_parity;

  [[nodiscard]] bool is_certain() const { return model.deviation == 0 || product.is_settled; }
  /// The largest amount that its terms name, in today's money.
  [[nodiscard]] double scale() const;
  [[nodiscard]] double control_mean() const;
  [[nodiscard]] std::optional<double> closed_form() const;

  /// With `moved` in place of the contract, and its first leg longer by `delay` years.
  [[nodiscard]] Scenario scenario(const Contract& moved, double delay) const;
};

/// Its scenarios begin at `first_scenario` among those of the book.
PathOption path_option(const Plan& plan, const Method& method, u32 first_scenario);
void add_scenarios(const Plan& plan, const Method& method, std::vector<Scenario>& scenarios);

}  // namespace furrow::jobs::price
