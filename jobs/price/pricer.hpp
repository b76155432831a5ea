// A book, made ready for the two kernels, and what their tallies say of each row.
#pragma once

#include <mutex>

#include "furrow/job.hpp"
#include "price/book.hpp"
#include "price/european.hpp"
#include "price/plan.hpp"

namespace furrow::jobs::price {

class Pricer {
 public:
  Pricer(const Method& method, std::vector<Contract> contracts);

  [[nodiscard]] const std::vector<Contract>& contracts() const { return contracts_; }
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] Kernel load(Device& device) const;

  /// Nothing while too few paths are in.
  [[nodiscard]] std::optional<Estimate> estimate(std::size_t row, const u64* tally) const;
  /// For a row that has an estimate. None without --greeks.
  [[nodiscard]] std::vector<Measured> greeks(std::size_t row, const u64* tally) const;
  [[nodiscard]] std::optional<double> closed_form(std::size_t row) const;
  /// The time steps simulated so far, over all of the row's paths.
  [[nodiscard]] double steps(std::size_t row, const u64* tally) const;

  [[nodiscard]] bool meets_target(const Estimate& estimate) const;
  [[nodiscard]] u64 stage_end(std::size_t row, const u64* tally, u64 done) const;

 private:
  [[nodiscard]] bool is_plain(std::size_t row) const { return is_plain_european(contracts_[row], method_); }
  [[nodiscard]] u64 lane_samples(std::size_t row) const {
    return is_plain(row) ? paths_per_lane : options_[row].lane_samples;
  }

  [[nodiscard]] Kernel bind_paths(const Device& device, const PathOption* options, const Scenario* scenarios,
                                  const u32* directions) const;
  [[nodiscard]] Kernel load_all_rows(Device& device, const u32* directions) const;
  [[nodiscard]] Kernel load_row_by_row(const Device& device, const u32* directions) const;

  Method method_;
  std::vector<Contract> contracts_;
  // Each has an entry for every row, or none if no row is its kernel's.
  std::vector<EuropeanLanes> lanes_;
  std::vector<PathOption> options_;
  u32 scenario_count_ = 0;
  /// For GPUs: the first to load makes them.
  mutable std::vector<Scenario> scenarios_;
  mutable std::mutex scenarios_mutex_;
  /// Some take long, and each is wanted at every commit. Infinite: not asked for yet. NaN: there is none.
  mutable std::vector<double> closed_forms_;
};

}  // namespace furrow::jobs::price
