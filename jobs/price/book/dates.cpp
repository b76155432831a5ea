#include "price/book/dates.hpp"

#include <spdlog/fmt/fmt.h>

#include "price/book/expiry.hpp"
#include "price/book/lists.hpp"
#include "price/method.hpp"

namespace furrow::jobs::price {
namespace {

constexpr u32 most_past_fixings = 1'000'000;

/// A list of times that rise. The past ones are negative.
struct Timetable {
  std::string_view column;
  std::vector<double> times{};

  [[nodiscard]] std::ptrdiff_t past() const { return std::ranges::lower_bound(times, 0.0) - times.begin(); }
};

Timetable timetable_in(const Row& row, std::string_view of_times, std::string_view of_dates,
                       const std::optional<Moment>& today) {
  const bool has_dates = !is_void(row.text(of_dates));
  if (has_dates && !is_void(row.text(of_times)))
    row.refuse(of_dates, fmt::format("and {} are both filled; keep one", of_times));
  Timetable table{has_dates || !row.has_column(of_times) ? of_dates : of_times};
  if (!has_dates && is_blank(row.text(of_times))) return table;

  const Items items = items_of(row.text(table.column));
  if (items.size() > most_dates)
    row.refuse(table.column, fmt::format("has {} dates, and the limit is {}", items.size(), most_dates));
  table.times = figures_in(row, table.column, items, [&](const Row& cells, std::string_view column) {
    return (has_dates ? date_in : time_in)(cells, column, today);
  });
  const auto falls = std::ranges::adjacent_find(table.times, std::greater_equal());
  if (falls != table.times.end()) {
    const auto place = static_cast<std::size_t>(falls - table.times.begin());
    row.refuse(table.column,
               fmt::format("has {:.30} after {:.30}; list each once, from the first to the last",
                           items[place + 1], items[place]));
  }
  return table;
}

void end_at_maturity(const Row& row, const std::optional<Moment>& today, double maturity, Timetable& table) {
  if (table.times.empty()) return;
  table.times.back() = LastDay(row, maturity, today).fit(table.times.back());
  if (table.times.back() > maturity) {
    row.refuse(table.column, fmt::format("ends in {:.9g} years, after the maturity of {:.9g}; correct one",
                                         table.times.back(), maturity));
  }
}

Timetable observations_in(const Row& row, const std::optional<Moment>& today) {
  Timetable table = timetable_in(row, "observation_times", "observation_dates", today);
  if (table.times.empty())
    row.refuse(row.has_column(table.column) ? table.column : "observation_times",
               "needs the autocall's observations");
  if (table.times.back() < 0) row.refuse(table.column, "has none from today on, so the note has ended");
  return table;
}

/// Returns how many of the listed fixings are done.
std::ptrdiff_t read_past_fixings(const Row& row, const Timetable& table, Setting& setting) {
  const bool is_counted = !is_blank(row.text("past_fixings"));
  std::ptrdiff_t done = table.past();
  setting.past_fixings =
      is_counted ? count_in(row, "past_fixings", 0, most_past_fixings) : static_cast<u32>(done);
  if (done > 0 && setting.past_fixings == done + 1 && std::ranges::binary_search(table.times, 0.0)) ++done;
  if (done > 0 && setting.past_fixings != done) {
    row.refuse("past_fixings",
               fmt::format("contradicts {}, of which {} are past; correct one, or list only those to come",
                           table.column, done));
  }
  if (setting.past_fixings == 0) {
    if (!is_void(row.text("past_average")))
      row.refuse("past_average", "needs past_fixings, the number of fixings that it is the average of");
  } else if (is_void(row.text("past_average"))) {
    row.refuse(is_counted ? "past_fixings" : table.column,
               fmt::format("has {} fixings done, which need their past_average", setting.past_fixings));
  } else {
    setting.past_average = price_in(row, "past_average");
  }
  return done;
}

/// A barrier's or a lookback's.
std::ptrdiff_t check_past_watch(const Row& row, const Timetable& table, const Contract& contract) {
  const std::ptrdiff_t done = table.past();
  if (done == 0) return 0;
  if (table.times.back() < 0)
    row.refuse(table.column, "has none from today on; price what is left as the option that it has become");
  if (contract.product.is<Lookback>()) {
    if (!row.has("extreme"))
      row.refuse(table.column, "starts before today, so the row needs its extreme so far");
  } else if (is_blank(row.text("barrier_hit"))) {
    row.refuse(table.column, "starts before today, so the row needs barrier_hit, with yes or no");
  }
  return done;
}

/// A row may state its evenly spaced fixings beside their list.
void check_against_list(const Row& row, const Timetable& table, const Setting& setting) {
  const auto left = static_cast<double>(setting.dates.size());
  const std::optional<double> count = row.try_number("fixings");
  if (!is_void(row.text("fixings")) && count != left && count != left + setting.past_fixings &&
      count != static_cast<double>(table.times.size()))
    row.refuse("fixings",
               fmt::format("contradicts {}, which lists {}; keep one", table.column, table.times.size()));
  if (!is_void(row.text("first_fixing")) && row.number("first_fixing") != table.times.front())
    row.refuse("first_fixing", fmt::format("contradicts {}; keep one", table.column));
}

void settle_asian(Contract& contract, Setting& setting) {
  if (contract.product.as<Asian>().is_floating) {
    contract.product = AnyProduct(European{});
    contract.strike = setting.past_average;
  } else {
    const double paid = greater(contract.sign() * (setting.past_average - contract.strike), 0.0);
    contract.product = AnyProduct(CashDigital{{}, paid});
    contract.is_call = true;
    contract.strike = 0;
    // They could take the price to 0, where a digital does not pay.
    setting.assets.front().cash.clear();
  }
  setting.past_fixings = 0;
  setting.past_average = 0;
}

/// `is_listed` if the cell has several levels. A lone dash only fills an empty cell.
double call_level_in(const Row& row, std::string_view column, bool is_listed, const Asset& first) {
  constexpr double never_called = 1e30;
  constexpr double rounding = 1e-9;
  if (row.keyword(column) == "none" || (is_listed && row.text(column) == "-")) return never_called;
  const double level = Autocall::level_in(row, column);
  if (level == 0) row.refuse(column, "calls the note at any price; write none for a date with no call");
  if (level != 1 && std::fabs(level * first.weight - 1) < rounding && !row.text(column).ends_with('%')) {
    row.refuse(
        column,
        fmt::format(
            "is the initial price, and levels are shares of that; write 100%, or {:g}% if that is meant",
            level * 100));
  }
  return level;
}

}  // namespace

void read_fixings(const Row& row, Terms& terms) {
  if (!row.has("fixings")) {
    if (row.has("first_fixing") && row.number("first_fixing") != 0)
      row.refuse("first_fixing", "needs a number of fixings");
    return;
  }
  const double count = row.number("fixings");
  if (count < 1 || count > most_steps || count != std::floor(count)) {
    row.refuse("fixings",
               fmt::format("is not a whole number from 1 to {}; leave it empty for continuous monitoring",
                           most_steps));
  }
  terms.fixings = static_cast<u32>(count);
  terms.first_fixing =
      row.has("first_fixing") ? plain_number(row, "first_fixing", 0, terms.maturity) : terms.maturity / count;
  if (count == 1 && terms.first_fixing != terms.maturity)
    row.refuse("first_fixing", "is not the maturity, as a single fixing must be; give it as fixing_times");
}

void read_all_fixings(const Row& row, const std::optional<Moment>& today, Contract& contract,
                      Setting& setting) {
  const bool is_asian = contract.product.is<Asian>();
  Timetable table = timetable_in(row, "fixing_times", "fixing_dates", today);
  // A lone 0 fills an unused cell, unless it is the last fixing of an average.
  if (is_void(row.text(table.column)) && (is_void(row.text("past_fixings")) || row.has("fixings")))
    table.times.clear();
  end_at_maturity(row, today, contract.maturity, table);

  const std::ptrdiff_t done =
      is_asian ? read_past_fixings(row, table, setting) : check_past_watch(row, table, contract);
  setting.dates.assign(table.times.begin() + done, table.times.end());
  if (table.times.empty()) {
    read_fixings(row, contract);
  } else {
    check_against_list(row, table, setting);
  }
  if (setting.past_fixings == 0 || !setting.dates.empty() || contract.fixings != 0) return;
  if (!row.has_column(table.column))
    row.refuse("past_fixings",
               "needs the rest as fixing_times or fixings; give fixing_times as none if all are done");
  settle_asian(contract, setting);
}

void read_observations(const Row& row, const std::optional<Moment>& today, double maturity,
                       Setting& setting) {
  Timetable table = observations_in(row, today);
  end_at_maturity(row, today, maturity, table);
  const std::ptrdiff_t done = table.past();
  if (is_void(row.text("initial")) && (done > 0 || !is_void(row.text("missed_coupons")))) {
    row.refuse(done > 0 ? table.column : "missed_coupons",
               "shows that the note began before today, so the row needs its initial prices");
  }
  if (done > 0 && is_yes(row, "memory") && is_blank(row.text("missed_coupons"))) {
    row.refuse(
        table.column,
        "starts before today, so a note with memory needs its missed_coupons: the number still owed, or 0");
  }
  setting.dates.assign(table.times.begin() + done, table.times.end());

  const Items items = items_of(row.text("autocall_level"));
  if (items.empty()) row.refuse("autocall_level", "needs a level, such as 100%");
  if (items.size() != 1 && items.size() != table.times.size() && items.size() != setting.dates.size()) {
    row.refuse("autocall_level",
               fmt::format("lists {} levels for {} observations; give one for each, or one for all",
                           items.size(), table.times.size()));
  }
  std::vector<double> levels =
      figures_in(row, "autocall_level", items, [&](const Row& cells, std::string_view column) {
        return call_level_in(cells, column, items.size() > 1, setting.assets.front());
      });
  if (levels.size() == 1) levels.resize(setting.dates.size(), double{levels.front()});
  setting.autocall_levels.assign(levels.end() - std::ssize(setting.dates), levels.end());
}

double last_observation(const Row& row, const std::optional<Moment>& today) {
  return observations_in(row, today).times.back();
}

}  // namespace furrow::jobs::price
