#include "price/output/scenarios.hpp"

#include "furrow/parallel.hpp"
#include "price/output/book_total.hpp"

namespace furrow::jobs::price {
namespace {

u64 rows_at_once(const Ladder& ladder) { return blocks_for(4 * usual_block_size, ladder.scenarios()); }

}  // namespace

void write_scenarios(const Pricer& pricer, const Totals& totals, const TextWriter& write) {
  const Ladder& ladder = pricer.ladder();
  std::string header = "id,";
  // These are furrow's own numbers, so a minus sign needs no guard.
  std::vector<std::string> shocks(ladder.scenarios(), ",");
  for (std::size_t axis = 0; axis < ladder.axes().size(); ++axis) {
    header += std::string(Ladder::names.at(ladder.axes()[axis].what)) + ",";
    for (u32 scenario = 0; scenario < ladder.scenarios(); ++scenario)
      shocks[scenario] += ladder.shock(scenario, axis).text() + ",";
  }
  write(header + "price,std_error,value\n");

  const auto write_rows = [&](u64 begin, u64 end) -> InOrder {
    std::string text;
    for (u64 row = begin; row < end; ++row) {
      const Contract& contract = pricer.contracts()[row];
      std::string id;
      append_csv_line(id, {contract.id});
      id.pop_back();
      for (u32 scenario = 0; scenario < ladder.scenarios(); ++scenario) {
        text.append(id).append(shocks[scenario]);
        if (const auto estimate = pricer.estimate(pricer.cases().scenario_group(row, scenario), totals)) {
          const Measured& price = estimate->price;
          append_csv_line(text, {price.value, price.std_error, price.value * contract.position});
        } else {
          text += ",,\n";
        }
      }
    }
    return [&write, text = std::move(text)] { write(text); };
  };
  for_each_block_in_order(pricer.contracts().size(), write_rows, rows_at_once(ladder));
}

std::vector<Measured> scenario_totals(const Pricer& pricer, const Totals& totals) {
  const u32 scenarios = pricer.ladder().scenarios();
  std::vector<BookTotal> whole(scenarios);
  const auto add_rows = [&](u64 begin, u64 end) -> InOrder {
    std::vector<BookTotal> block(scenarios);
    for (u64 row = begin; row < end; ++row) {
      for (u32 scenario = 0; scenario < scenarios; ++scenario) {
        const u64 group = pricer.cases().scenario_group(row, scenario);
        const Measured price = pricer.estimate(group, totals).value_or(Estimate{}).price;
        block[scenario].add(price.times(pricer.contracts()[row].position), pricer.method_name(group));
      }
    }
    return [&whole, block = std::move(block)] {
      for (std::size_t scenario = 0; scenario < block.size(); ++scenario)
        whole[scenario].add(block[scenario]);
    };
  };
  for_each_block_in_order(pricer.contracts().size(), add_rows, rows_at_once(pricer.ladder()));
  std::vector<Measured> sums(scenarios);
  std::ranges::transform(whole, sums.begin(), &BookTotal::sum);
  return sums;
}

}  // namespace furrow::jobs::price
