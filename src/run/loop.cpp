#include "run/loop.hpp"

#include <algorithm>

namespace furrow {
namespace {

/// What rank 0 tells the others before each round.
struct Orders {
  double seconds_left;
  Record cutoff;
};

/// What every rank learns of every worker after each round.
struct News {
  WorkReport report;
  u64 records;
  i64 stop_signal;
};

/// Brings the best records to rank 0. No rank holds more than twice the limit.
std::vector<Record> gather_records(Cluster& cluster, std::vector<Harvest>& harvests, u64 limit) {
  BestRecords records(limit);
  for (Harvest& harvest : harvests) records.add(harvest.records.best());
  cluster.climb_to_root([&](int from) { records.add(cluster.receive<Record>(from)); },
                        [&](int to) { cluster.send(records.best(), to); });
  return records.best();
}

}  // namespace

void Loop::share_parameters(std::span<const Stage> stages) {
  ParameterChanges changes;
  if (cluster.is_root()) changes = team.parameters().set(recorder->ledger().parameters_of(stages));
  cluster.broadcast(changes.places);
  if (changes.places.empty()) return;
  cluster.broadcast(changes.values);
  if (!cluster.is_root()) team.parameters().apply(changes);
}

int Loop::run() {
  const auto rank = static_cast<std::size_t>(cluster.rank());
  const bool has_parameters = layout.shape().parameters > 0;
  if (has_parameters)
    share_parameters(cluster.is_root() ? recorder->ledger().open_stages() : std::vector<Stage>());
  for (bool first = true; !planner.pending().empty(); first = false) {
    // Plan.
    Orders orders{};
    if (cluster.is_root()) orders = {deadline->seconds_left(), recorder->ledger().cutoff()};
    cluster.broadcast_value(orders);
    if (orders.seconds_left <= 0 && !first) return 0;
    const Plan plan = planner.plan(orders.seconds_left);

    // Work.
    const auto shares =
        std::span(plan.shares).subspan(first_workers[rank], first_workers[rank + 1] - first_workers[rank]);
    std::vector<Harvest> harvests;
    cluster.together([&] {
      harvests = team.work(shares, plan.seconds, orders.cutoff, [&] {
        if (cluster.is_root()) recorder->commit_if_due();
      });
    });

    // Reduce.
    std::vector<News> own_news;
    own_news.reserve(harvests.size());
    for (Harvest& harvest : harvests)
      own_news.push_back({harvest.report, harvest.records.best().size(), stop_signal()});
    const std::vector<News> news = cluster.all_gather(own_news, first_workers);
    std::vector<WorkReport> reports;
    reports.reserve(news.size());
    for (const News& item : news) reports.push_back(item.report);

    RoundTotal total{planner.complete(plan, reports), {&layout}};
    for (Harvest& harvest : harvests) total.tallies.add(std::move(harvest.tallies));
    reducer.sum_to_root(total.tallies, layout.groups_of(total.units));
    if (std::any_of(news.begin(), news.end(), [](const News& item) { return item.records > 0; })) {
      total.records = gather_records(cluster, harvests, layout.shape().max_records);
    }

    // Enter it in the ledger, for the next commit.
    std::vector<Stage> stages;
    if (cluster.is_root()) stages = recorder->add_round(total, reports);
    if (layout.shape().staged) {
      cluster.broadcast(stages);
      planner.begin_stages(stages);
      if (has_parameters && !stages.empty()) share_parameters(stages);
    }

    for (const News& item : news) {
      if (item.stop_signal != 0) return static_cast<int>(item.stop_signal);
    }
  }
  return 0;
}

}  // namespace furrow
