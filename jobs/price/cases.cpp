#include "price/cases.hpp"

#include <spdlog/fmt/fmt.h>

#include "furrow/error.hpp"
#include "furrow/parallel.hpp"

namespace furrow::jobs::price {

Cases::Cases(const std::vector<Contract>& contracts, const Ladder& ladder, const Method& method)
    : contracts_(contracts), ladder_(ladder) {
  for (u32 scenario = 0; scenario < ladder.scenarios(); ++scenario) {
    if (!ladder.moves_nothing(scenario)) moving_.push_back(scenario);
  }
  const auto check_size = [this] {
    constexpr u64 most_cases = 100'000'000;
    static_assert(most_cases <= Seat::last_place);
    if (size() <= most_cases) return;
    throw InputError(
        fmt::format("the book's rows, scenarios and risk need more than {} pricings; split it", most_cases));
  };
  check_size();
  if (!method.greeks) return;
  for_each_block_in_order(contracts.size(), [&](u64 begin, u64 end) -> InOrder {
    std::vector<RowsPass> block;
    for (u64 row = begin; row < end; ++row) {
      for (const RiskPass& pass : risk_passes(contracts[row], method, route_of(own_case(row, {}))))
        block.push_back({pass, static_cast<u32>(row)});
    }
    return [&, block = std::move(block)] {
      passes_.insert(passes_.end(), block.begin(), block.end());
      check_size();
    };
  });
}

Case Cases::own_case(u64 row, const Pass& pass) const {
  // A pointer that owns nothing is copied with no counting.
  return {std::shared_ptr<const Contract>(std::shared_ptr<void>(), &contracts_[row]), pass};
}

Case Cases::at(u64 group) const {
  if (group < contracts_.size()) return own_case(group, {});
  if (group < first_pass_group()) {
    const u64 number = group - contracts_.size();
    return {std::make_shared<const Contract>(
                ladder_.shocked(contracts_[number / moving_.size()], moving_[number % moving_.size()])),
            {.purpose = Pass::scenario}};
  }
  const RowsPass& own = passes_[group - first_pass_group()];
  if (own.moved_asset == RiskPass::no_asset) return own_case(own.row, own.pass);
  Contract moved = contracts_[own.row];
  Setting setting = *moved.setting;
  setting.assets[static_cast<std::size_t>(own.moved_asset)].spot *= 1 + own.spot_move;
  give_setting(moved, std::move(setting));
  return {std::make_shared<const Contract>(std::move(moved)), own.pass};
}

u64 Cases::scenario_group(u64 row, u32 scenario) const {
  const auto place = std::ranges::lower_bound(moving_, scenario);
  if (place == moving_.end() || *place != scenario) return row;
  return contracts_.size() + row * moving_.size() + static_cast<u64>(place - moving_.begin());
}

std::span<const Cases::RowsPass> Cases::passes_of(u64 row) const {
  return {std::ranges::lower_bound(passes_, row, {}, &RowsPass::row),
          std::ranges::upper_bound(passes_, row, {}, &RowsPass::row)};
}

}  // namespace furrow::jobs::price
