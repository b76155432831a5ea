// All that rank 0 knows of a run, and the summary that it makes of that.
#pragma once

#include "report/history.hpp"
#include "report/phases.hpp"
#include "run/task.hpp"
#include "work/ledger.hpp"

namespace furrow {

struct RunState {
  /// `directory` is empty for a run in memory.
  RunState(const Task& of_task, Path directory, const std::optional<Checkpoint>& stored);

  const Task& task;
  Path path;
  Definition definition;  ///< The stored one, whose inputs may be spelt otherwise than the task's.
  RangeSet scope;
  Ledger ledger;
  History history;
  u64 probe;  ///< The hash of what the probe units gave. 0 until they have run.
  double seconds_per_item = 0;

  [[nodiscard]] RangeSet pending() const { return scope - ledger.done(); }
  /// With the surplus.
  [[nodiscard]] u64 units_left() const;
  [[nodiscard]] double items_left() const;
  /// Whether it has the whole job, and not only its own share.
  [[nodiscard]] bool is_whole() const {
    return units_left() == 0 && ledger.done().size() == task.layout.units();
  }
  [[nodiscard]] double share_done() const;
  [[nodiscard]] double seconds_left() const { return items_left() * seconds_per_item; }

  /// Nothing where it would take long, or while there is a surplus.
  [[nodiscard]] std::optional<Fields> quick_result() const;
  [[nodiscard]] Json summary(const std::string& status, const std::optional<Fields>& result) const;
};

/// The keys of a summary's `run` that say which run it is, and how far it has come.
Json standing_of(const Path& directory, Shard shard, u64 units_left, u64 units);

}  // namespace furrow
