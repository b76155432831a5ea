// The run loop. Every rank runs it.
#pragma once

#include "cluster/reducer.hpp"
#include "run/workers.hpp"
#include "work/ledger.hpp"

namespace furrow {

/// What rank 0 tells the others before each round.
struct Orders {
  double seconds_left;
  Record cutoff;
};

/// Stages that begin, and what their kernels read.
struct NextStages {
  std::vector<Stage> stages{};
  std::vector<StageParameters> parameters{};
};

/// Rank 0's side of the loop.
class RoundKeeper {
 public:
  virtual ~RoundKeeper() = default;

  virtual Orders orders() = 0;
  /// While a round works.
  virtual void commit_if_due() {}
  virtual NextStages enter(const RoundTotal& round, std::span<const WorkReport> reports) = 0;
};

class Loop {
 public:
  /// Measures the speeds of the workers, which have loaded the job, on `warm_up_units`.
  Loop(const Context& context, const Layout& layout, Workers& workers, std::vector<Range> warm_up_units);

  /// Gives every rank what rank 0 has.
  void share_parameters(std::span<const StageParameters> parameters);

  /// Runs rounds until no unit is pending, and then returns nothing. If it stops before, it returns the
  /// reason of the Stop, which is empty when the time is up. With no `stage_ends`, all that is pending is one
  /// stage. Only rank 0 has a keeper.
  std::optional<std::string> run(RangeSet pending, std::vector<u64> stage_ends, RoundKeeper* keeper);

 private:
  const Context& context_;
  const Layout& layout_;
  Workers& workers_;
  std::vector<std::size_t> first_workers_;
  std::vector<WorkerSpeed> speeds_;
  std::unique_ptr<Reducer> reducer_;
};

}  // namespace furrow
