#include "price/output/exhibits.hpp"

#include <spdlog/fmt/fmt.h>

#include <numbers>
#include <numeric>

#include "price/output/desk_exhibits.hpp"
#include "price/output/figures.hpp"
#include "price/output/overview.hpp"
#include "price/output/risk.hpp"

namespace furrow::jobs::price {
namespace {

constexpr std::size_t most_points = 1000;
constexpr std::size_t most_rows_shown = 200;
/// Fewer distances make no picture of their law.
constexpr double least_for_histogram = 20;

std::string percentage(double share) { return fmt::format("{:.3g}%", 100 * share); }

class Exhibits {
 public:
  Exhibits(const Pricer& pricer, const Totals& totals)
      : pricer_(pricer), totals_(totals), overview_(overview_of(pricer, totals)) {}

  [[nodiscard]] std::vector<Exhibit> all() const {
    std::vector<Exhibit> exhibits = desk_exhibits(pricer_, totals_);
    const auto add = [&](Table table) {
      if (!table.rows.empty()) exhibits.emplace_back(std::move(table));
    };
    add(first_prices());
    if (pricer_.method().greeks) add(first_greeks());
    if (compared() >= least_for_histogram) {
      exhibits.emplace_back(histogram());
      add(coverage());
    }
    add(ranked("Furthest from their closed forms", overview_.furthest));
    add(ranked("Largest errors", overview_.largest_errors));
    add(ranked("Largest errors beside their prices", overview_.largest_relative_errors));
    if (overview_.priced > 0) exhibits.emplace_back(error_against_paths());
    add(work_by_kind());
    return exhibits;
  }

 private:
  [[nodiscard]] std::size_t rows() const { return pricer_.contracts().size(); }
  [[nodiscard]] std::optional<Estimate> estimate_of(u64 row) const { return pricer_.estimate(row, totals_); }
  [[nodiscard]] double compared() const {
    return std::accumulate(overview_.distances.begin(), overview_.distances.end(), 0.0);
  }
  [[nodiscard]] std::string title_of_first(std::string_view what) const {
    return rows() > most_rows_shown ? fmt::format("{} of the first {} rows", what, most_rows_shown)
                                    : std::string(what);
  }

  static Table price_table(std::string title) {
    return {std::move(title),
            {"id", "terms", "price", "relative error", "closed form", "errors off", "paths", "flags"}};
  }

  /// "heston asian call 105, 0.5 y"
  [[nodiscard]] std::string terms_of(const Contract& contract) const {
    std::string words =
        contract.model.place() == 0 ? "" : fmt::format("{} ", models_[contract.model.place()]);
    if (contract.exercises != 0) words += contract.exercises == Terms::american ? "american " : "bermudan ";
    if (contract.exercises == 0 || !contract.product.is<European>())
      words += fmt::format("{} ", products_[contract.product.place()]);
    if (!contract.product.is<Autocall>()) words += contract.is_call ? "call " : "put ";
    if (contract.strike != 0) words += fmt::format("{:g} ", contract.strike);
    words.back() = ',';
    return fmt::format("{} {:.3g} y", words, contract.maturity);
  }

  [[nodiscard]] std::vector<Value> price_row(u64 row) const {
    const Contract& contract = pricer_.contracts()[row];
    const std::optional<Estimate> estimate = estimate_of(row);
    const std::optional<double> closed_form = estimate ? pricer_.closed_form(row) : std::nullopt;
    const std::optional<double> distance = estimate ? distance_of(*estimate, closed_form) : std::nullopt;
    const bool has_value = estimate && estimate->price.value != 0;
    return {contract.id,
            terms_of(contract),
            estimate ? with_error(estimate->price) : "",
            has_value ? percentage(estimate->price.std_error / std::fabs(estimate->price.value)) : "",
            closed_form ? fmt::format("{:.8g}", *closed_form) : "",
            distance ? fmt::format("{:+.2f}", *distance) : "",
            pricer_.paths(row, totals_),
            estimate ? flags_of(*estimate) : ""};
  }

  [[nodiscard]] Table first_prices() const {
    Table table = price_table(title_of_first("Prices"));
    table.note = "± is one standard error. Errors off is the price less its closed form, over that error.";
    table.replaces_results = true;
    for (u64 row = 0; row < lesser(rows(), most_rows_shown); ++row) table.rows.push_back(price_row(row));
    return table;
  }

  [[nodiscard]] Table first_greeks() const {
    Table table{title_of_first("Greeks"), {"id"}};
    table.columns.insert(table.columns.end(), greek_names.begin(), greek_names.end());
    for (u64 row = 0; row < lesser(rows(), most_rows_shown); ++row) {
      if (!estimate_of(row)) continue;
      std::vector<Value> cells = {pricer_.contracts()[row].id};
      for (const Measured& greek : main_greeks(pricer_, totals_, row)) cells.emplace_back(with_error(greek));
      table.rows.push_back(std::move(cells));
    }
    return table;
  }

  [[nodiscard]] Table ranked(std::string title, const Highest& highest) const {
    Table table = price_table(std::move(title));
    for (const Highest::Entry& entry : highest.entries()) table.rows.push_back(price_row(entry.row));
    return table;
  }

  [[nodiscard]] Plot histogram() const {
    constexpr double bin_width = 1.0 / Overview::bins_in_error;
    Series counted{"rows", Series::Style::bars};
    Series expected{"the normal law", Series::Style::lines};
    for (std::size_t bin = 0; bin < overview_.distances.size(); ++bin) {
      const double low = static_cast<double>(bin) * bin_width - Overview::widest;
      const double share =
          (std::erf((low + bin_width) / std::numbers::sqrt2) - std::erf(low / std::numbers::sqrt2)) / 2;
      counted.points.emplace_back(low + bin_width / 2, overview_.distances[bin]);
      expected.points.emplace_back(low + bin_width / 2, compared() * share);
    }
    return {.title = "Distances from the closed forms",
            .x_label = "errors off; the outer bars hold all that is further",
            .y_label = "rows",
            .series = {counted, expected}};
  }

  [[nodiscard]] Table coverage() const {
    Table table{"Rows beyond a distance", {"errors off", "rows", "by the normal law"}};
    table.note = fmt::format("Of the {:.0f} rows that have a closed form and an error bar.", compared());
    for (int errors = 1; errors < Overview::widest; ++errors) {
      const auto* middle = overview_.distances.data() + overview_.distances.size() / 2;
      const int bins = errors * Overview::bins_in_error;
      const double beyond = compared() - std::accumulate(middle - bins, middle + bins, 0.0);
      const double expected = compared() * std::erfc(errors / std::numbers::sqrt2);
      table.rows.push_back({i64{errors}, beyond, fmt::format("{:.1f}", expected)});
    }
    return table;
  }

  [[nodiscard]] Plot error_against_paths() const {
    Series reported{"standard error"};
    Series actual{"distance from the closed form"};
    for (u64 row = 0; row < rows(); row += blocks_for(rows(), most_points)) {
      const std::optional<Estimate> estimate = estimate_of(row);
      if (!estimate || estimate->few_paid || pricer_.paths(row, totals_) == 0) continue;
      const auto paths = static_cast<double>(pricer_.paths(row, totals_));
      reported.points.emplace_back(paths, estimate->price.std_error);
      if (const std::optional<double> distance = distance_of(*estimate, pricer_.closed_form(row)))
        actual.points.emplace_back(paths, std::fabs(*distance) * estimate->price.std_error);
    }
    Series trend{"RMS error, if it goes as 1/√paths", Series::Style::lines};
    for (const double paths : {overview_.most_paths / 100, overview_.most_paths * 100})
      trend.points.emplace_back(paths,
                                std::sqrt(overview_.path_variances / greater(overview_.priced, 1.0) / paths));
    return {"Error against paths", "paths", "error", true, true, {actual, reported, trend}};
  }

  [[nodiscard]] Table work_by_kind() const {
    Table table{"Where the work went", {"product", "model", "rows", "paths", "time steps", "share"}};
    table.note = "The share is of the time steps simulated, whose cost differs somewhat by kind.";
    std::vector<std::pair<std::pair<std::size_t, std::size_t>, Overview::Work>> kinds(overview_.work.begin(),
                                                                                      overview_.work.end());
    std::ranges::stable_sort(kinds, std::greater(), [](const auto& kind) { return kind.second.steps; });
    double steps = 0;
    for (const auto& [kind, work] : kinds) steps += work.steps;
    for (const auto& [kind, work] : kinds) {
      table.rows.push_back({std::string(products_[kind.first]), std::string(models_[kind.second]), work.rows,
                            fmt::format("{:.3g}", work.paths), fmt::format("{:.3g}", work.steps),
                            percentage(work.steps / greater(steps, 1.0))});
    }
    return table;
  }

  const Pricer& pricer_;
  const Totals& totals_;
  Overview overview_;
  std::vector<std::string_view> products_ = AnyProduct::names();
  std::vector<std::string_view> models_ = AnyModel::names();
};

}  // namespace

std::vector<Exhibit> price_exhibits(const Pricer& pricer, const Totals& totals) {
  return Exhibits(pricer, totals).all();
}

}  // namespace furrow::jobs::price
