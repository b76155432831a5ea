#include "price/output/desk_exhibits.hpp"

#include <spdlog/fmt/fmt.h>

#include "furrow/parallel.hpp"
#include "price/output/book_total.hpp"
#include "price/output/figures.hpp"
#include "price/output/risk.hpp"
#include "price/output/scenarios.hpp"

namespace furrow::jobs::price {
namespace {

constexpr std::size_t most_desk_rows = 500;

Table ladder_table(const Ladder& ladder, const std::vector<Measured>& values, double today) {
  Table table{"Scenario ladder", {}};
  for (const Ladder::Axis& axis : ladder.axes()) table.columns.emplace_back(Ladder::names.at(axis.what));
  table.columns.insert(table.columns.end(), {"value of the book", "change"});
  table.note = "Every scenario has the price's random numbers, so a change is surer than the values are.";
  if (values.size() > most_desk_rows) table.note += fmt::format(" These are the first {}.", most_desk_rows);
  for (u32 scenario = 0; scenario < lesser(values.size(), most_desk_rows); ++scenario) {
    std::vector<Value>& cells = table.rows.emplace_back();
    for (std::size_t axis = 0; axis < ladder.axes().size(); ++axis)
      cells.emplace_back(ladder.shock(scenario, axis).text());
    const double change = values[scenario].value - today;
    cells.emplace_back(with_error(values[scenario]));
    cells.emplace_back(std::isnan(change) ? "" : fmt::format("{:+.6g}", change));
  }
  return table;
}

Plot ladder_plot(const Ladder& ladder, const std::vector<Measured>& values, double today) {
  constexpr u32 most_lines = 9;
  const Ladder::Axis& first = ladder.axes()[0];
  Plot plot{"The book's change in value", fmt::format("move of the {}", Ladder::names.at(first.what)),
            "change"};
  for (const Shock& shock : first.shocks) plot.categories.push_back(shock.text());
  const auto lines = static_cast<u32>(values.size() / first.shocks.size());
  for (u32 line = 0; line < lines; line += static_cast<u32>(blocks_for(lines, most_lines))) {
    Series& series = plot.series.emplace_back(
        Series{lines == 1 ? "the book" : ladder.moves_of(line, 1), Series::Style::lines});
    for (u32 place = 0; place < first.shocks.size(); ++place) {
      if (const double change = values[place * lines + line].value - today; !std::isnan(change))
        series.points.emplace_back(place, change);
    }
  }
  return plot;
}

Table risk_by_underlying(const Pricer& pricer, const Totals& totals) {
  using Sums = std::map<std::string, std::array<std::optional<BookTotal>, Exposure::names.size()>>;
  const auto total_in = [](std::optional<BookTotal>& sum) -> BookTotal& {
    return sum ? *sum : sum.emplace();
  };
  Sums whole;
  for_each_block_in_order(pricer.contracts().size(), [&](u64 begin, u64 end) -> InOrder {
    Sums block;
    for (u64 row = begin; row < end; ++row) {
      // An asset with no name is not the same in two rows.
      const Setting* setting = pricer.contracts()[row].setting.get();
      if (setting == nullptr || setting->assets[0].name.empty()) continue;
      for (const Exposure& exposure : risk_of(pricer, totals, row)) {
        // The yield's and the amounts' are in different units.
        if (exposure.greek != Exposure::dividend || !exposure.strike)
          total_in(block[exposure.underlying].at(exposure.greek))
              .add(exposure.figure, pricer.method_name(row));
      }
    }
    return [&, block = std::move(block)] {
      for (const auto& [name, sums] : block) {
        for (std::size_t greek = 0; greek < sums.size(); ++greek) {
          if (const std::optional<BookTotal>& sum = sums.at(greek)) total_in(whole[name].at(greek)).add(*sum);
        }
      }
    };
  });

  Table table{"Risk by underlying", {"underlying"}};
  table.columns.insert(table.columns.end(), Exposure::names.begin(), Exposure::names.end());
  table.note = "Sums of risk.csv, over the positions that name their underlying. Dividend is by the yield.";
  if (whole.size() > most_desk_rows) table.note += fmt::format(" These are the first {}.", most_desk_rows);
  for (const auto& [name, sums] : whole) {
    if (table.rows.size() == most_desk_rows) break;
    std::vector<Value>& cells = table.rows.emplace_back(1, name.empty() ? "all" : name);
    for (const std::optional<BookTotal>& sum : sums) cells.emplace_back(sum ? with_error(sum->sum()) : "");
  }
  return table;
}

}  // namespace

std::vector<Exhibit> desk_exhibits(const Pricer& pricer, const Totals& totals) {
  std::vector<Exhibit> exhibits;
  if (const Ladder& ladder = pricer.ladder(); ladder.scenarios() != 0) {
    double today = 0;
    for (u64 row = 0; row < pricer.contracts().size(); ++row)
      today +=
          pricer.estimate(row, totals).value_or(Estimate{}).price.value * pricer.contracts()[row].position;
    const std::vector<Measured> values = scenario_totals(pricer, totals);
    exhibits.emplace_back(ladder_table(ladder, values, today));
    if (ladder.axes()[0].shocks.size() > 1 && !std::isnan(today))
      exhibits.emplace_back(ladder_plot(ladder, values, today));
  }
  if (pricer.method().greeks) {
    if (Table risk = risk_by_underlying(pricer, totals); !risk.rows.empty())
      exhibits.emplace_back(std::move(risk));
  }
  return exhibits;
}

}  // namespace furrow::jobs::price
