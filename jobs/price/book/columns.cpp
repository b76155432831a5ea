#include "price/book/columns.hpp"

#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include "price/book/lists.hpp"
#include "price/book/words.hpp"
#include "price/kinds.hpp"

namespace furrow::jobs::price {
namespace {

/// A vol that is printed to a tenth of a point is this near to the root of the variance that it stands for.
constexpr double vol_rounding = 5e-4;

/// Columns that products or models read beyond those of their own `columns`.
struct FurtherTerms {
  std::string_view columns;
  std::string_view readers;
  bool is_of_model = false;
};

constexpr std::array further_terms = std::to_array<FurtherTerms>({
    {"fixing_times fixing_dates", "asian barrier lookback best-of worst-of basket spread"},
    {"past_fixings past_average", "asian"},
    {"barrier barrier_type rebate barrier_hit fixings first_fixing",
     "barrier best-of worst-of basket spread"},
    {"correlation", "best-of worst-of basket spread autocall"},
    {"notional coupon observation_times observation_dates autocall_level", "autocall"},
    {"vol_curve", "black-scholes merton", true},
});

/// Whether each asset's vol is the root of its variance under Heston.
bool repeats_variance(const Row& row) {
  const auto read = [](const Row& cells, std::string_view column) {
    const std::optional<double> figure = cells.try_number(column);
    return figure ? *figure / (column == "vol" ? vol_unit(cells, column) : 1) : -1;
  };
  const std::vector<double> vols = figures_in(row, "vol", items_of(row.text("vol")), read);
  const std::vector<double> variances = figures_in(row, "heston_v0", items_of(row.text("heston_v0")), read);
  // Heston's own reading refuses a variance that is missing or negative, and says more.
  if (variances.empty() || std::ranges::min(variances) < 0) return true;
  if (vols.size() != variances.size() && vols.size() != 1 && variances.size() != 1) return false;
  for (std::size_t asset = 0; asset < greater(vols.size(), variances.size()); ++asset) {
    if (std::fabs(vols[asset % vols.size()] - std::sqrt(variances[asset % variances.size()])) > vol_rounding)
      return false;
  }
  return true;
}

/// Whether the row's price is the same with the term as without it.
bool is_neutral(const Row& row, const Contract& contract, const std::string& column) {
  if (is_void(row.text(column))) return true;
  const auto is_zero = [&](std::string_view other) { return row.try_number(other) == 0.0; };
  if (column.starts_with("jump_"))
    return is_zero("jump_rate") || (is_zero("jump_mean") && is_zero("jump_vol"));
  if (column == "vol") return contract.model.is<Heston>() && repeats_variance(row);
  if (column == "barrier_hit" || column == "memory") return row.keyword(column) == "n";
  // Exports show any option's notional. Beside autocalls, though, it may be meant as the position's size.
  if (column == "notional")
    return row.has("quantity") ||
           !(row.has_column("observation_times") || row.has_column("observation_dates"));
  const std::optional<double> value = row.try_number(column);
  if (column == "first_fixing" || column == "fixing_times") return value == contract.maturity;
  return (column == "fixings" || column == "correlation" || column == "weights") && value == 1.0;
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

Column list_column(std::string name, std::vector<std::string> aliases = {}) {
  return {.name = std::move(name), .numeric = true, .aliases = std::move(aliases), .is_list = true};
}

/// Those that a book and a market both have.
std::vector<Column> shared_columns() {
  Column maturity{.name = "maturity",
                  .numeric = true,
                  .aliases = {"time_to_maturity", "time_to_expiry", "maturity_years"}};
  add_units(maturity, {"days", "weeks", "months", "years", "yrs"});
  maturity.aliases.insert(maturity.aliases.end(),
                          {"dte", "days_to_expiry", "days_to_expiration", "days_to_maturity",
                           "years_to_expiry", "years_to_maturity"});
  return {
      {.name = "strike", .numeric = true, .aliases = {"strike_price", "exercise_price"}},
      maturity,
      {.name = "expiry", .aliases = {"expiry_date", "expiration", "expiration_date", "maturity_date"}},
      {.name = "underlying",
       .aliases = {"underlyings", "underlier", "underlying_symbol", "underlying_ticker"}},
      {.name = "vol_unit"},
      {.name = "day_count", .aliases = {"day_count_convention", "day_count_basis"}},
      {.name = "compounding"},
      {.name = "underlying_type"},
      {.name = "start_date", .aliases = {"effective_date", "strike_date", "initial_fixing_date"}},
      {.name = "issue_date", .aliases = {"issuance_date", "issued", "launch_date"}},
      {.name = "inception_date", .aliases = {"inception"}},
      {.name = "trade_date"},
      {.name = "valuation_date", .aliases = {"pricing_date", "as_of_date", "as_of"}},
  };
}

Column& column_named(std::vector<Column>& columns, std::string_view name) {
  return *std::ranges::find(columns, name, &Column::name);
}

}  // namespace

std::vector<Column> book_columns(bool has_market) {
  std::vector<Column> columns = {
      {.name = "id"},
      {.name = "product"},
      {.name = "model"},
      {.name = "exercise",
       .aliases = {"exercise_style", "exercise_type", "style", "option_style", "a/e", "e/a", "am/eu", "eu/am",
                   "am_eu"}},
      {.name = "exercises", .numeric = true, .aliases = {"exercise_count", "number_of_exercises"}},
      {.name = "type",
       .required = true,
       .aliases = {"option_type", "call_put", "put_call", "cp_flag", "put/call", "call/put", "c/p", "right"},
       .excused_by = {"observation_times", "observation_dates"}},
      {.name = "spot",
       .required = !has_market,
       .numeric = true,
       .aliases = {"spots", "spot_price", "underlying_price"},
       .is_list = true,
       .excused_by = {"underlying"}},
      {.name = "expiry_time", .aliases = {"expiration_time"}},
      {.name = "rate",
       .required = !has_market,
       .numeric = true,
       .aliases = {"interest_rate", "risk_free_rate"},
       .excused_by = {"rate_curve", "underlying"}},
      list_column("dividend", {"dividend_yield", "dividends", "div", "div_yield"}),
      list_column("vol", {"vols", "volatility", "implied_vol", "implied_volatility", "iv"}),
      list_column("rate_curve", {"zero_curve", "yield_curve"}),
      list_column("dividend_curve", {"div_curve", "dividend_yield_curve"}),
      list_column("vol_curve", {"volatility_curve", "vol_term_structure"}),
      list_column("cash_dividends",
                  {"cash_dividend", "cash_divs", "discrete_dividends", "dividend_schedule"}),
      {.name = "average"},
      list_column("fixing_times"),
      {.name = "fixing_dates", .aliases = {"averaging_dates", "monitoring_dates"}, .is_list = true},
      {.name = "past_fixings", .numeric = true},
      {.name = "past_average", .numeric = true, .aliases = {"running_average", "average_so_far"}},
      {.name = "barrier_type"},
      {.name = "barrier", .numeric = true, .aliases = {"barrier_level"}},
      {.name = "barrier_hit", .aliases = {"barrier_breached", "barrier_touched"}},
      list_column("correlation", {"correlations", "corr", "correl"}),
      list_column("weights", {"weight", "basket_weights"}),
      list_column("foreign_rate"),
      list_column("fx_vol", {"fx_volatility"}),
      list_column("fx_correlation", {"fx_corr"}),
      list_column("fx_fixed", {"fixed_fx"}),
      list_column("initial", {"initial_price", "initial_level", "initial_spot", "initial_fixing"}),
      {.name = "notional", .numeric = true},
      list_column("observation_times", {"obs_times"}),
      {.name = "observation_dates", .aliases = {"obs_dates"}, .is_list = true},
      list_column("autocall_level", {"autocall_levels", "autocall_barrier", "autocall_trigger"}),
      {.name = "coupon", .numeric = true},
      {.name = "coupon_barrier", .numeric = true, .aliases = {"coupon_level", "coupon_trigger"}},
      {.name = "memory", .aliases = {"coupon_memory", "memory_coupon"}},
      {.name = "knock_in", .numeric = true, .aliases = {"knock_in_level", "knock_in_barrier"}},
      {.name = "quantity", .numeric = true, .aliases = {"qty", "position", "contracts", "lots"}},
      {.name = "multiplier",
       .numeric = true,
       .aliases = {"mult", "contract_multiplier", "contract_size", "lot_size"}},
      {.name = "side",
       .aliases = {"long_short", "long/short", "buy_sell", "buy/sell", "b/s", "l/s", "direction"}},
  };
  for (Column& column : shared_columns()) columns.push_back(std::move(column));
  for (const auto& kinds : {AnyProduct::columns(), AnyModel::columns()}) {
    for (const std::vector<std::string>& names : kinds) {
      for (const std::string& name : names) {
        if (std::ranges::find(columns, name, &Column::name) == columns.end())
          columns.push_back({.name = name, .numeric = true, .is_list = name.starts_with("heston_")});
      }
    }
  }
  for (const std::string_view name : {"rate", "dividend", "vol"})
    add_units(column_named(columns, name), {"%", "pct", "percent", "bp", "bps"});
  for (const std::string_view name :
       {"weights", "autocall_level", "coupon", "coupon_barrier", "knock_in", "put_strike"})
    add_units(column_named(columns, name), {"%", "pct"});
  return columns;
}

std::vector<Column> market_columns() {
  std::vector<Column> columns = shared_columns();
  const auto add_aliases = [&](std::string_view name, std::initializer_list<std::string> aliases) {
    std::vector<std::string>& known = column_named(columns, name).aliases;
    known.insert(known.end(), aliases);
  };
  add_aliases("underlying", {"ticker", "symbol"});
  add_aliases("maturity", {"tenor"});
  add_aliases("expiry", {"ex_date"});
  // Without it, quotes under a header that furrow does not know would hold for all underlyings.
  column_named(columns, "underlying").required = true;
  columns.push_back({.name = "quote", .required = true, .aliases = {"quote_type", "field"}});
  columns.push_back({.name = "value", .required = true, .numeric = true});
  return columns;
}

SettingColumns::SettingColumns(const Row& row) {
  for (const std::string_view column :
       {"underlying", "cash_dividends", "rate_curve", "dividend_curve", "vol_curve", "fixing_times",
        "fixing_dates", "past_fixings", "past_average", "foreign_rate", "fx_vol", "fx_correlation",
        "fx_fixed"}) {
    if (row.has_column(column)) columns_.push_back(column);
  }
}

SpecialTerms::SpecialTerms(const Row& row) {
  for (const bool is_of_model : {false, true}) {
    const std::vector<std::string_view> names = is_of_model ? AnyModel::names() : AnyProduct::names();
    std::vector<std::vector<std::string>> kinds = is_of_model ? AnyModel::columns() : AnyProduct::columns();
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      for (const FurtherTerms& further : further_terms) {
        if (further.is_of_model != is_of_model || !is_among(names[kind], further.readers)) continue;
        for (const std::string_view column : items_of(further.columns)) kinds[kind].emplace_back(column);
      }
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
  if (term.column == "initial" && (contract.product.is<BestOf>() || contract.product.is<WorstOf>())) {
    row.refuse(term.column,
               "is for an autocall, and this option is on prices; for one on performances, divide each "
               "asset's spot and cash dividends by its initial price, give the strike and any barrier as "
               "performances such as 1, and empty the cell");
  }
  if (term.column.starts_with("barrier") && contract.product.is<Autocall>())
    row.refuse(term.column, fmt::format("is for a barrier option; {}; empty the cell", autocall_barriers));
  const std::string_view what = term.is_of_model ? "model" : "product";
  const std::vector<std::string_view> names = term.is_of_model ? AnyModel::names() : AnyProduct::names();
  std::vector<std::string_view> readers;
  for (std::size_t kind = 0; kind < names.size(); ++kind) {
    if ((term.readers >> kind & 1) != 0) readers.push_back(names[kind]);
  }
  std::string choices(readers.back());
  readers.pop_back();
  if (!readers.empty()) choices = fmt::format("{} or {}", fmt::join(readers, ", "), choices);
  const std::string conflict =
      row.has(what)
          ? fmt::format("the row's is {}, which furrow cannot combine with it; change the {}",
                        names[term.is_of_model ? contract.model.place() : contract.product.place()], what)
          : fmt::format("the row names no {}; name it", what);
  const std::string_view header = row.header(term.column);
  row.refuse(
      term.column,
      fmt::format("is for the {} {}, but {}, {}", what, choices, conflict,
                  header.empty() ? "or drop this --set"
                                 : fmt::format(R"(empty the cell, or give --ignore-column "{}")", header)));
}

}  // namespace furrow::jobs::price
