// A book's cases, shared among the solvers, and what their tallies say of each.
#pragma once

#include "price/cases.hpp"

namespace furrow::jobs::price {

/// The least memory that rows take once they are read: what the kernels need, and the tallies.
double pricing_bytes(u64 rows, const Method& method);

/// A row's own case has the row's number as its group. Different groups may be asked about at the same time.
class Pricer {
 public:
  /// It reads --shock from the options.
  Pricer(const Method& method, std::vector<Contract> contracts, Options& options);

  [[nodiscard]] const Method& method() const { return method_; }
  [[nodiscard]] const std::vector<Contract>& contracts() const { return contracts_; }
  [[nodiscard]] const Ladder& ladder() const { return ladder_; }
  [[nodiscard]] const Cases& cases() const { return cases_; }
  [[nodiscard]] Route route(u64 group) const { return routes_[group]; }

  [[nodiscard]] Shape shape() const;
  [[nodiscard]] Kernel load(Device& device) const;
  [[nodiscard]] u64 stage_end(u64 group, const u64* tally, u64 done) const;
  [[nodiscard]] StageParameters stage_parameters(u64 group, const u64* tally, u64 end) const;
  [[nodiscard]] std::optional<Growth> growth_from(const Pricer& smaller) const;

  /// Nothing while too little work is in.
  [[nodiscard]] std::optional<Estimate> estimate(u64 group, const Totals& totals) const;
  /// Under --greeks, for a group that has an estimate.
  [[nodiscard]] Greeks greeks(u64 group, const Totals& totals) const;
  [[nodiscard]] std::optional<double> closed_form(u64 row) const;
  [[nodiscard]] std::string_view method_name(u64 group) const {
    return solver(group).method_name(seats_[group].place);
  }
  [[nodiscard]] u64 paths(u64 group, const Totals& totals) const {
    return solver(group).paths(totals.tally(group));
  }
  [[nodiscard]] double steps(u64 group, const Totals& totals) const {
    return solver(group).steps(seats_[group].place, totals.tally(group));
  }

 private:
  static constexpr auto route_count = static_cast<std::size_t>(Route::count);

  void make_solvers();
  [[nodiscard]] bool is_on_grid(u64 group) const;
  [[nodiscard]] const Solver& solver(u64 group) const {
    return *solvers_[static_cast<std::size_t>(routes_[group])];
  }

  Method method_;
  std::vector<Contract> contracts_;
  Ladder ladder_;
  Cases cases_;
  std::vector<Route> routes_;
  std::vector<Seat> seats_;
  std::array<std::unique_ptr<Solver>, route_count> solvers_;  ///< Null where it has no case.
  /// Some take long, and each is wanted at every commit. Infinite: not asked for yet. NaN: there is none.
  mutable std::vector<double> closed_forms_;
};

}  // namespace furrow::jobs::price
