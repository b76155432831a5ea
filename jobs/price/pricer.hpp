// A book, made ready for the kernels, and what their tallies say of each row.
#pragma once

#include "furrow/job.hpp"
#include "price/engine/plan.hpp"
#include "price/european.hpp"

namespace furrow::jobs::price {

/// The least memory that rows take once they are read: what the kernels need, and the tallies.
double pricing_bytes(u64 rows, const Method& method);

/// Different rows may be asked about at the same time.
class Pricer {
 public:
  Pricer(const Method& method, std::vector<Contract> contracts);

  [[nodiscard]] const std::vector<Contract>& contracts() const { return contracts_; }
  /// Null for a row of the European kernels.
  [[nodiscard]] const PathRow* path_row(std::size_t row) const {
    return is_european(row) ? nullptr : &path_rows_[seats_[row].place];
  }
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
  void seat_rows();
  void plan_rows();

  [[nodiscard]] bool is_european(std::size_t row) const { return seats_[row].kernel == Seat::european; }
  [[nodiscard]] u64 tally_words() const { return method_.layout().words() * (has_checks_ ? 2 : 1); }
  [[nodiscard]] u64 unit_samples(std::size_t row) const;
  [[nodiscard]] Reading reading(std::size_t row) const;

  Method method_;
  std::vector<Contract> contracts_;
  std::vector<Seat> seats_;
  std::vector<EuropeanRow> europeans_;
  std::vector<PathRow> path_rows_;
  std::vector<PathNotes> path_notes_;
  std::vector<Span> spans_;
  u32 kernels_in_use_ = 0;  ///< A bit for each of the engine's.
  bool has_checks_ = false;
  /// Some take long, and each is wanted at every commit. Infinite: not asked for yet. NaN: there is none.
  mutable std::vector<double> closed_forms_;
};

}  // namespace furrow::jobs::price
