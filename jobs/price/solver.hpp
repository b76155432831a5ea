// What any way of pricing provides.
//
// A case is one pricing of a row, and a group of the job: the row itself, the row under a shock, or a pass
// for more of its risk. A solver has some of the book's cases, and knows each by its place among them.
#pragma once

#include <map>

#include "furrow/job.hpp"
#include "price/contract.hpp"
#include "price/estimate.hpp"
#include "price/market/outlook.hpp"

namespace furrow::jobs::price {

/// What a case's Greeks are taken by.
struct Pass {
  enum Purpose : std::uint8_t {
    price,     ///< With --greeks, it has them all.
    scenario,  ///< Only its price is read.
    risk,      ///< Only what its bumps name is read.
  };
  static constexpr int no_pairing = -1;

  Purpose purpose = price;
  Bump vol{Bump::vol};  ///< Its vegas are by this, of each asset. Bump::none: they are not read.
  /// Its rho is by this. If this is of a dividend, it gives each asset's `dividend` in place of rho.
  Bump rate{Bump::rate};
  /// Its vegas are by the correlation of each asset with its partner in this round of pairings.
  int pairing = no_pairing;
  u32 thinning = 1;  ///< It has this many times fewer paths.
};

struct Case {
  std::shared_ptr<const Contract> contract;
  Pass pass{};
};

/// May be called for different places at once.
using CaseAt = std::function<Case(u32 place)>;

/// By their numbers in a Seat.
using Kernels = std::map<u32, Kernel>;

/// Different cases may be asked about at the same time.
class Solver {
 public:
  virtual ~Solver() = default;

  /// The `method` of results.csv.
  [[nodiscard]] virtual std::string_view method_name(u32 /*place*/) const { return "paths"; }
  /// Its number in a Seat.
  [[nodiscard]] virtual u32 kernel(u32 place) const = 0;
  [[nodiscard]] virtual u64 units(u32 place) const = 0;
  /// Those of them that have all their paths, and so would be the same with more.
  [[nodiscard]] virtual u64 full_units(u32 place) const { return units(place); }
  [[nodiscard]] virtual u32 words(u32 place) const = 0;
  /// As Shape::unit_cost, where a plain European's is 1: some microseconds of a CPU. A unit of paths usually
  /// has a few hundred steps for each place in its batch.
  [[nodiscard]] virtual double unit_cost(u32 /*place*/, u64 /*unit*/) const { return 64; }
  /// Adds those that its cases use. Each computes the units whose Seat names it, and passes over the others.
  virtual void load(Device& device, const Seat* seats, Kernels& kernels) const = 0;

  /// Whether some case has stages with no --target-error.
  [[nodiscard]] virtual bool has_own_stages() const { return false; }
  /// As Job::stage_end.
  [[nodiscard]] virtual u64 stage_end(u32 place, const Case& own, const u64* tally, u64 done) const = 0;
  /// As Shape::parameters and Job::stage_parameters. One solver at most has any.
  [[nodiscard]] virtual u64 parameters() const { return 0; }
  [[nodiscard]] virtual StageParameters stage_parameters(u32 /*place*/, const u64* /*tally*/,
                                                         u64 /*end*/) const {
    return {};
  }

  /// Nothing while too little work is in.
  [[nodiscard]] virtual std::optional<Estimate> estimate(u32 place, const Case& own,
                                                         const u64* tally) const = 0;
  /// For a case that has an estimate, under --greeks.
  [[nodiscard]] virtual Greeks greeks(u32 place, const Case& own, const u64* tally) const = 0;
  /// So far.
  [[nodiscard]] virtual u64 paths(const u64* tally) const { return tally[TallyLayout::paths]; }
  /// The work so far, in steps of one asset on one path.
  [[nodiscard]] virtual double steps(u32 place, const u64* tally) const = 0;
};

/// Each takes `count` cases, and keeps a reference to the method.
using MakeSolver = std::unique_ptr<Solver>(const Method& method, u32 count, const CaseAt& case_at);

}  // namespace furrow::jobs::price
