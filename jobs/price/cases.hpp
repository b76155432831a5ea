// Numbers a book's cases, which are the job's groups: first its rows, then each row's scenarios, and then
// each row's passes for its risk.
#pragma once

#include "price/ladder.hpp"
#include "price/risk_plan.hpp"

namespace furrow::jobs::price {

class Cases {
 public:
  /// The contracts and the ladder must outlive it. Throws InputError if there are too many.
  Cases(const std::vector<Contract>& contracts, const Ladder& ladder, const Method& method);

  [[nodiscard]] u64 size() const { return first_pass_group() + passes_.size(); }
  /// May be called for different groups at once.
  [[nodiscard]] Case at(u64 group) const;

  /// A scenario that moves nothing is the row itself.
  [[nodiscard]] u64 scenario_group(u64 row, u32 scenario) const;

  struct RowsPass : RiskPass {
    u32 row;
  };
  [[nodiscard]] std::span<const RowsPass> passes_of(u64 row) const;
  [[nodiscard]] u64 group_of(const RowsPass& pass) const {
    return first_pass_group() + static_cast<u64>(&pass - passes_.data());
  }

 private:
  [[nodiscard]] u64 first_pass_group() const { return contracts_.size() * (1 + moving_.size()); }
  [[nodiscard]] Case own_case(u64 row, const Pass& pass) const;

  const std::vector<Contract>& contracts_;
  const Ladder& ladder_;
  std::vector<u32> moving_;  ///< The scenarios that move something.
  std::vector<RowsPass> passes_;
};

}  // namespace furrow::jobs::price
