#include "price/book/columns.hpp"

#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include <boost/algorithm/string/predicate.hpp>

#include "price/kinds.hpp"

namespace furrow::jobs::price {
namespace {

/// A vol that is printed to a tenth of a point is this near to the root of the variance that it stands for.
constexpr double vol_rounding = 5e-4;

/// Whether the row's price is the same with the term as without it.
bool is_neutral(const Row& row, const Contract& contract, const std::string& column) {
  if (is_void(row.text(column))) return true;
  const auto is_zero = [&](std::string_view other) { return row.try_number(other) == 0.0; };
  if (column.starts_with("jump_"))
    return is_zero("jump_rate") || (is_zero("jump_mean") && is_zero("jump_vol"));
  const std::optional<double> value = row.try_number(column);
  if (!value) return false;
  if (column == "fixings") return *value == 1;
  if (column == "first_fixing") return *value == contract.maturity;
  if (column != "vol") return false;
  const std::optional<double> variance = row.try_number("heston_v0");
  // Heston's own reading refuses a variance that is missing or negative, and says more.
  return !variance || *variance < 0 ||
         std::fabs(*value / vol_unit(row) - std::sqrt(*variance)) <= vol_rounding;
}

/// "Rate (%)", "Rate [%]", "Rate in %" and "rate_pct", for each of the column's names.
void add_units(Column& column, std::initializer_list<std::string_view> units) {
  std::vector<std::string> names = column.aliases;
  names.push_back(column.name);
  for (const std::string& name : names) {
    for (const std::string_view unit : units) {
      for (const std::string_view form : {"{} {}", "{} ({})", "{} [{}]", "{} in {}", "{} (in {})"})
        column.aliases.push_back(fmt::format(fmt::runtime(form), name, unit));
    }
  }
}

}  // namespace

std::vector<Column> book_columns() {
  std::vector<Column> columns = {
      {.name = "id"},
      {.name = "product"},
      {.name = "model"},
      {.name = "exercise",
       .aliases = {"exercise_style", "exercise_type", "style", "option_style", "a/e", "e/a", "am/eu", "eu/am",
                   "am_eu"}},
      {.name = "type",
       .required = true,
       .aliases = {"option_type", "call_put", "put_call", "cp_flag", "put/call", "call/put", "c/p", "right"}},
      {.name = "spot", .required = true, .numeric = true, .aliases = {"spot_price", "underlying_price"}},
      {.name = "strike", .numeric = true, .aliases = {"strike_price", "exercise_price"}},
      {.name = "maturity",
       .numeric = true,
       .aliases = {"time_to_maturity", "time_to_expiry", "maturity_years"}},
      {.name = "expiry", .aliases = {"expiry_date", "expiration", "expiration_date", "maturity_date"}},
      {.name = "expiry_time", .aliases = {"expiration_time"}},
      {.name = "rate", .required = true, .numeric = true, .aliases = {"interest_rate", "risk_free_rate"}},
      {.name = "dividend", .numeric = true, .aliases = {"dividend_yield", "dividends", "div", "div_yield"}},
      {.name = "vol", .numeric = true, .aliases = {"volatility", "implied_vol", "implied_volatility", "iv"}},
      {.name = "vol_unit"},
      {.name = "average"},
      {.name = "barrier_type"},
      {.name = "barrier", .numeric = true, .aliases = {"barrier_level"}},
      {.name = "day_count", .aliases = {"day_count_convention", "day_count_basis"}},
      {.name = "compounding"},
      {.name = "underlying_type"},
      {.name = "start_date", .aliases = {"effective_date", "strike_date"}},
      {.name = "valuation_date", .aliases = {"pricing_date", "as_of_date", "as_of"}},
  };
  for (Column& column : columns) {
    if (column.name == "rate" || column.name == "dividend" || column.name == "vol")
      add_units(column, {"%", "pct", "percent", "bp", "bps"});
    if (column.name == "maturity") {
      add_units(column, {"days", "weeks", "months", "years", "yrs"});
      column.aliases.insert(column.aliases.end(),
                            {"dte", "days_to_expiry", "days_to_expiration", "days_to_maturity",
                             "years_to_expiry", "years_to_maturity"});
    }
  }
  for (const auto& kinds : {AnyProduct::columns(), AnyModel::columns()}) {
    for (const std::vector<std::string>& names : kinds) {
      for (const std::string& name : names) {
        if (std::ranges::find(columns, name, &Column::name) == columns.end())
          columns.push_back({.name = name, .numeric = true});
      }
    }
  }
  return columns;
}

bool is_void(std::string_view cell) {
  if (cell.find_first_not_of("0.,-% ") == std::string_view::npos) return true;
  static constexpr std::array words = {"n/a", "#n/a", "na", "nan", "null", "none", "no", "false"};
  return std::ranges::any_of(
      words, [&](std::string_view word) { return cell.size() == word.size() && boost::iequals(cell, word); });
}

SpecialTerms::SpecialTerms(const Row& row) {
  for (const bool is_of_model : {false, true}) {
    const std::vector<std::vector<std::string>> kinds =
        is_of_model ? AnyModel::columns() : AnyProduct::columns();
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      for (const std::string& column : kinds[kind]) {
        if (!row.has_column(column)) continue;
        const auto known = std::ranges::find(terms_, column, &Term::column);
        (known != terms_.end() ? *known : terms_.emplace_back(Term{column, is_of_model, 0})).readers |=
            1U << kind;
      }
    }
  }
}

void SpecialTerms::check(const Row& row, const Contract& contract) const {
  for (const Term& term : terms_) {
    const u32 kind = term.is_of_model ? contract.model.place() : contract.product.place();
    if ((term.readers >> kind & 1) != 0 || is_neutral(row, contract, term.column)) continue;
    refuse(row, contract, term);
  }
}

void SpecialTerms::refuse(const Row& row, const Contract& contract, const Term& term) {
  const std::string_view what = term.is_of_model ? "model" : "product";
  const std::vector<std::string_view> names = term.is_of_model ? AnyModel::names() : AnyProduct::names();
  std::vector<std::string_view> readers;
  for (std::size_t kind = 0; kind < names.size(); ++kind) {
    if ((term.readers >> kind & 1) != 0) readers.push_back(names[kind]);
  }
  const std::string conflict =
      row.has(what)
          ? fmt::format("the row's is {}, which furrow cannot combine with it; change the {}",
                        names[term.is_of_model ? contract.model.place() : contract.product.place()], what)
          : fmt::format("the row names no {}; name it", what);
  const std::string_view header = row.header(term.column);
  row.refuse(
      term.column,
      fmt::format("is for the {} {}, but {}, {}", what, fmt::join(readers, " or "), conflict,
                  header.empty() ? "or drop this --set"
                                 : fmt::format(R"(empty the cell, or give --ignore-column "{}")", header)));
}

}  // namespace furrow::jobs::price
