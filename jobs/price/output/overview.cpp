#include "price/output/overview.hpp"

#include <algorithm>
#include <cmath>

#include "furrow/parallel.hpp"

namespace furrow::jobs::price {
namespace {

void add_row(Overview& overview, const Pricer& pricer, u64 row, const Totals& totals) {
  const Contract& contract = pricer.contracts()[row];
  const auto paths = static_cast<double>(pricer.paths(row, totals));
  Overview::Work& work = overview.work[{contract.product.place(), contract.model.place()}];
  work = {work.rows + 1, work.paths + paths, work.steps + pricer.steps(row, totals)};

  const std::optional<Estimate> estimate = pricer.estimate(row, totals);
  if (!estimate) return;
  const double error = estimate->price.std_error;
  overview.priced += paths > 0 ? 1 : 0;
  overview.path_variances += error * error * paths;
  overview.most_paths = greater(overview.most_paths, paths);
  if (error > 0) overview.largest_errors.add(error, row);
  if (error > 0 && estimate->price.value != 0)
    overview.largest_relative_errors.add(error / std::fabs(estimate->price.value), row);

  const std::optional<double> distance = distance_of(*estimate, pricer.closed_form(row));
  if (!distance) return;
  overview.furthest.add(std::fabs(*distance), row);
  const auto last_bin = static_cast<double>(overview.distances.size() - 1);
  ++overview.distances[static_cast<std::size_t>(
      std::clamp((*distance + Overview::widest) * Overview::bins_in_error, 0.0, last_bin))];
}

void add_later_rows(Overview& overview, const Overview& later) {
  for (const auto& [kind, more] : later.work) {
    Overview::Work& work = overview.work[kind];
    work = {work.rows + more.rows, work.paths + more.paths, work.steps + more.steps};
  }
  for (std::size_t bin = 0; bin < later.distances.size(); ++bin)
    overview.distances[bin] += later.distances[bin];
  for (const auto list :
       {&Overview::furthest, &Overview::largest_errors, &Overview::largest_relative_errors}) {
    for (const auto& [score, row] : (later.*list).entries()) (overview.*list).add(score, row);
  }
  overview.priced += later.priced;
  overview.path_variances += later.path_variances;
  overview.most_paths = greater(overview.most_paths, later.most_paths);
}

}  // namespace

std::optional<double> distance_of(const Estimate& estimate, std::optional<double> closed_form) {
  if (!closed_form || estimate.few_paid) return std::nullopt;
  const double distance = (estimate.price.value - *closed_form) / estimate.price.std_error;
  return std::isfinite(distance) ? std::optional(distance) : std::nullopt;
}

void Highest::add(double score, u64 row) {
  constexpr std::size_t most_entries = 10;
  if (entries_.size() == most_entries) {
    if (score <= entries_.back().score) return;
    entries_.pop_back();
  }
  entries_.insert(std::ranges::upper_bound(entries_, score, std::greater(), &Entry::score), {score, row});
}

Overview overview_of(const Pricer& pricer, const Totals& totals) {
  Overview whole;
  for_each_block_in_order(pricer.contracts().size(), [&](u64 begin, u64 end) -> InOrder {
    Overview block;
    for (u64 row = begin; row < end; ++row) add_row(block, pricer, row, totals);
    return [&whole, block = std::move(block)] { add_later_rows(whole, block); };
  });
  return whole;
}

}  // namespace furrow::jobs::price
