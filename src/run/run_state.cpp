#include "run/run_state.hpp"

#include <spdlog/fmt/fmt.h>

namespace furrow {
namespace {

constexpr int summary_schema = 1;

/// A commit must cost in proportion to its round, so a larger job's `result` waits until the run stops.
constexpr u64 most_groups_for_quick_result = 4096;

const Snapshot no_work;

double share_done_of(u64 left, u64 units) {
  if (left == 0) return 1;
  return std::min(static_cast<double>(units - lesser(left, units)) / static_cast<double>(units), 1 - 0x1p-53);
}

}  // namespace

RunState::RunState(const Task& of_task, Path directory, const std::optional<Checkpoint>& stored)
    : task(of_task),
      path(std::move(directory)),
      definition(stored ? stored->definition : task.definition),
      scope(task.scope()),
      ledger(*task.job, task.layout, stored ? stored->progress : no_work),
      history(stored ? stored->history : Json()),
      probe(stored ? stored->probe : 0) {}

u64 RunState::units_left() const {
  u64 left = pending().size();
  for (const RangeSet& set : ledger.surplus()) left += set.size();
  return left;
}

double RunState::items_left() const {
  double left = task.layout.items_in(pending().ranges());
  for (const RangeSet& set : ledger.surplus()) left += task.layout.items_in(set.ranges());
  return left;
}

double RunState::share_done() const {
  if (units_left() == 0 || !task.layout.shape().items_before)
    return share_done_of(units_left(), scope.size());
  const double done = task.layout.items_in((scope & ledger.done()).ranges());
  return std::min(done / (done + items_left()), 1 - 0x1p-53);
}

std::optional<Fields> RunState::quick_result() const {
  if (task.layout.groups() > most_groups_for_quick_result || task.layout.shape().health_check ||
      !ledger.surplus().empty())
    return std::nullopt;
  return task.job->summarise(ledger.tallies());
}

Json standing_of(const Path& directory, Shard shard, u64 units_left, u64 units) {
  Json run = Json::object();
  if (!directory.empty()) run["directory"] = directory.string();
  run.update({{"reused", false},
              {"units_done", json_of(units - lesser(units_left, units))},
              {"units_total", json_of(units)},
              {"share_done", share_done_of(units_left, units)}});
  if (!shard.is_whole()) run[shard.kind()] = fmt::format("{}/{}", shard.index, shard.count);
  return run;
}

Json RunState::summary(const std::string& status, const std::optional<Fields>& result) const {
  const Shape& shape = task.layout.shape();
  Json run = standing_of(path, definition.shard, units_left(), scope.size());
  run["share_done"] = share_done();
  run["items"] = shape.item_name;
  if (seconds_left() > 0) run["seconds_left"] = seconds_left();
  if (history.rate() > 0 && shape.projection_items > 0) {
    run["projection"] = {{"work", shape.projection_name},
                         {"seconds", shape.projection_items / history.rate()}};
  }
  if (!shape.files.empty()) run["files"] = shape.files;
  run["notes"] = Json::object();
  run.update(history.stored());
  run["notes"].update(json_of(task.job->notes()));
  return {{"schema", summary_schema},
          {"job", definition.job},
          {"status", status},
          {"result", result ? json_of(*result) : Json()},
          {"run", std::move(run)}};
}

}  // namespace furrow
