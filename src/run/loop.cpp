#include "run/loop.hpp"

#include "run/round.hpp"

namespace furrow {

Loop::Loop(const Context& context, const Layout& layout, Workers& workers, std::vector<Range> warm_up_units)
    : context_(context),
      layout_(layout),
      workers_(workers),
      first_workers_(context.placement.first_workers()) {
  context.cluster.together([&] { speeds_ = workers.warm_up(std::move(warm_up_units)); });
  speeds_ = context.cluster.all_gather(speeds_, first_workers_);
  reducer_ = make_reducer(context.placement.reduction, context.cluster, context.devices().front());
}

void Loop::share_parameters(std::span<const StageParameters> parameters) {
  if (layout_.shape().parameters == 0) return;
  Cluster& cluster = context_.cluster;
  ParameterChanges changes;
  cluster.on_root([&] { changes = workers_.parameters().set(parameters); });
  cluster.broadcast(changes.places);
  if (changes.places.empty()) return;
  cluster.broadcast(changes.values);
  if (!cluster.is_root()) workers_.parameters().apply(changes);
}

std::optional<std::string> Loop::run(RangeSet pending, std::vector<u64> stage_ends, RoundKeeper* keeper) {
  // Short enough that a stop is prompt, and long enough that reducing costs a thousandth.
  constexpr double longest_round = 1;
  Cluster& cluster = context_.cluster;
  const std::size_t first_worker = first_workers_[static_cast<std::size_t>(cluster.rank())];
  const bool has_stages = !stage_ends.empty();
  Planner planner(layout_, std::move(pending), std::move(stage_ends), speeds_,
                  std::min(longest_round, context_.options.checkpoint_every / 3));

  for (bool is_first = true; !planner.pending().empty(); is_first = false) {
    // Plan. Every rank makes the same one.
    Orders orders = keeper != nullptr ? keeper->orders() : Orders{};
    cluster.broadcast_value(orders);
    if (orders.seconds_left <= 0 && !is_first) return "";
    const Plan plan = planner.plan(orders.seconds_left);

    // Work. Meanwhile rank 0 commits the rounds before.
    const auto shares = std::span(plan.shares).subspan(first_worker, context_.devices().size());
    std::vector<WorkResult> results;
    cluster.together([&] {
      results = workers_.work(shares, plan.seconds, orders.cutoff, [&] {
        if (keeper != nullptr) keeper->commit_if_due();
      });
    });

    // Reduce.
    const RoundNews news = exchange_news(context_, first_workers_, results);
    RoundTotal total{planner.complete(plan, news.reports), {&layout_}};
    for (WorkResult& result : results) total.tallies.add(std::move(result.tallies));
    reducer_->sum_to_root(total.tallies, layout_.groups_of(total.units));
    if (news.has_records) total.records = gather_records(cluster, results, layout_.shape().max_records);

    // Enter it for the next commit, and open the stages that follow.
    NextStages next;
    cluster.on_root([&] { next = keeper->enter(total, news.reports); });
    if (has_stages) cluster.broadcast(next.stages);
    planner.begin_stages(next.stages);
    if (!next.stages.empty()) share_parameters(next.parameters);

    if (news.stop && !planner.pending().empty()) return news.stop;
  }
  return std::nullopt;
}

}  // namespace furrow
