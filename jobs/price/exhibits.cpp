#include "price/exhibits.hpp"

#include <map>

namespace furrow::jobs::price {
namespace {

constexpr std::size_t most_points = 1000;
constexpr std::size_t most_furthest = 10;

}  // namespace

std::vector<Exhibit> price_exhibits(const Pricer& pricer, const Totals& totals) {
  const std::size_t rows = pricer.contracts().size();
  Series reported{"standard error"};
  Series actual{"distance from the reference"};
  std::multimap<double, std::vector<Value>, std::greater<>> furthest;
  double variances = 0;
  double priced = 0;
  double most_paths = 1;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::optional<Estimate> estimate = pricer.estimate(row, totals.tally(row));
    if (!estimate) continue;
    const auto [price, error] = estimate->price;
    const auto paths = static_cast<double>(totals.tally(row)[PathTally::paths]);
    const bool plotted = row % blocks_for(rows, most_points) == 0 && !estimate->few_paid;
    variances += error * error * paths;
    ++priced;
    most_paths = greater(most_paths, paths);
    if (plotted) reported.points.emplace_back(paths, error);

    const std::optional<double> reference = pricer.closed_form(row);
    if (!reference || error == 0 || estimate->few_paid) continue;
    if (plotted) actual.points.emplace_back(paths, std::fabs(price - *reference));
    const double distance = (price - *reference) / error;
    furthest.emplace(std::fabs(distance), std::vector<Value>{pricer.contracts()[row].id, price, error,
                                                             *reference, std::round(distance * 100) / 100});
    if (furthest.size() > most_furthest) furthest.erase(std::prev(furthest.end()));
  }

  Series trend{"RMS error, if it goes as 1/√paths", Series::Style::lines};
  for (const double paths : {most_paths / 100, most_paths * 100})
    trend.points.emplace_back(paths, std::sqrt(variances / greater(priced, 1.0) / paths));
  std::vector<Exhibit> exhibits = {
      Plot{"Error against paths", "paths", "error", true, true, {actual, reported, trend}}};
  Table table{"Furthest from their reference, of those that enough paths paid",
              {"id", "price", "std_error", "reference", "standard errors off"}};
  for (auto& [distance, row] : furthest) table.rows.push_back(std::move(row));
  if (!table.rows.empty()) exhibits.emplace_back(std::move(table));
  return exhibits;
}

}  // namespace furrow::jobs::price
