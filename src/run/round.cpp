#include "run/round.hpp"

namespace furrow {
namespace {

struct WorkerNews {
  WorkReport report;
  bool has_records;
  bool must_stop;
};

}  // namespace

RoundNews exchange_news(const Context& context, std::span<const std::size_t> first_workers,
                        std::span<WorkResult> results) {
  const char* const reason = context.stop != nullptr ? context.stop->reason() : nullptr;
  std::vector<WorkerNews> own;
  own.reserve(results.size());
  for (WorkResult& result : results)
    own.push_back({result.report, !result.records.best().empty(), reason != nullptr});

  RoundNews news;
  const std::vector<WorkerNews> all = context.cluster.all_gather(own, first_workers);
  for (const WorkerNews& worker : all) {
    news.reports.push_back(worker.report);
    news.has_records = news.has_records || worker.has_records;
  }
  if (const auto stopping = std::ranges::find_if(all, &WorkerNews::must_stop); stopping != all.end()) {
    const auto worker = static_cast<std::size_t>(stopping - all.begin());
    const auto rank = std::ranges::upper_bound(first_workers, worker) - first_workers.begin() - 1;
    context.cluster.broadcast(news.stop.emplace(reason != nullptr ? reason : ""), static_cast<int>(rank));
  }
  return news;
}

std::vector<RangeSet> sets_from_root(Cluster& cluster, std::vector<RangeSet> sets) {
  u64 count = sets.size();
  cluster.broadcast_value(count);
  sets.resize(count);
  for (RangeSet& set : sets) {
    std::vector<Range> ranges = set.ranges();
    cluster.broadcast(ranges);
    set = RangeSet(std::move(ranges));
  }
  return sets;
}

std::vector<Record> gather_records(Cluster& cluster, std::span<WorkResult> results, u64 limit) {
  BestRecords records(limit);
  for (WorkResult& result : results) records.add(result.records.best());
  cluster.climb_to_root([&](int from) { records.add(cluster.receive<Record>(from)); },
                        [&](int to) { cluster.send(records.best(), to); });
  return records.best();
}

}  // namespace furrow
