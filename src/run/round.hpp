// What the ranks tell each other around a round.
#pragma once

#include "run/context.hpp"
#include "run/worker.hpp"

namespace furrow {

/// The same on every rank.
struct RoundNews {
  std::vector<WorkReport> reports;  ///< Of all the workers.
  bool has_records = false;
  std::optional<std::string> stop{};  ///< The reason, if any rank has been asked to.
};

RoundNews exchange_news(const Context& context, std::span<const std::size_t> first_workers,
                        std::span<WorkResult> results);

/// Gives every rank the sets that rank 0 has.
std::vector<RangeSet> sets_from_root(Cluster& cluster, std::vector<RangeSet> sets);

/// Brings the best records to rank 0. No rank holds more than twice the limit.
std::vector<Record> gather_records(Cluster& cluster, std::span<WorkResult> results, u64 limit);

}  // namespace furrow
