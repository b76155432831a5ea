#include "price/book/terms.hpp"

#include <spdlog/fmt/fmt.h>

#include "price/book/dates.hpp"
#include "price/book/expiry.hpp"
#include "price/book/identity.hpp"
#include "price/book/lists.hpp"
#include "price/book/units.hpp"
#include "price/book/words.hpp"
#include "price/european.hpp"

namespace furrow::jobs::price {
namespace {

/// Other names of products and models, by their letters alone.
constexpr std::array other_kind_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"european", "vanilla plainvanilla"},
    {"autocall", "autocallable phoenix"},
    {"black-scholes", "bs bsm"},
    {"local-vol", "localvolatility dupire"},
});

/// The product or the model. The first is the default.
template <class List>
List kind_in(const Row& row, std::string_view column) {
  static const std::vector<std::string_view> names = List::names();
  const std::string_view text = row.text(column);
  if (text.empty()) return List::blank(0);
  auto known = std::ranges::find(names, text);
  if (known == names.end()) {
    const std::string letters = plain_letters(text);
    for (const auto& [name, others] : other_kind_names) {
      if (is_among(letters, others)) known = std::ranges::find(names, name);
    }
  }
  return List::blank(static_cast<u32>(known != names.end() ? static_cast<std::size_t>(known - names.begin())
                                                           : choice_in(row, column, names)));
}

bool is_call_in(const Row& row) {
  const std::string type = row.keyword("type");
  if (type != "call" && type != "c" && type != "put" && type != "p")
    row.refuse("type", "is neither call nor put");
  return type[0] == 'c';
}

/// As Terms::exercises.
std::uint16_t exercises_in(const Row& row) {
  const std::string style = is_blank(row.text("exercise")) ? "european" : plain_letters(row.text("exercise"));
  if (is_among(style, "bermudan bermuda berm b")) {
    if (is_void(row.text("exercises")))
      row.refuse("exercise",
                 "needs exercises, the number of its dates, which are evenly spaced up to maturity");
    return static_cast<std::uint16_t>(count_in(row, "exercises", 1, Terms::most_exercises));
  }
  const bool is_european = is_among(style, "european e eu euro");
  if (!is_european && !is_among(style, "american a am amer"))
    row.refuse("exercise", "is not one of: european, american, bermudan");
  if (!is_void(row.text("exercises")) && !(is_european && row.try_number("exercises") == 1.0))
    row.refuse("exercises", "is for the exercise bermudan; name that, or empty the cell");
  return is_european ? 0 : Terms::american;
}

void check_exercise(const Row& row, const Contract& contract) {
  if (contract.exercises == 0) return;
  const bool is_on_index = has_assets(contract) && !contract.product.is<Autocall>();
  if (!contract.product.is<European>() && !(is_on_index && !OnIndex::has_barrier(row))) {
    row.refuse("exercise",
               fmt::format(
                   "is not covered for {}{}; furrow prices early exercise of calls and puts, on one asset or "
                   "on a best-of, worst-of, basket or spread",
                   is_on_index ? "a barrier" : "the product ",
                   is_on_index ? "" : AnyProduct::names()[contract.product.place()]));
  }
  // The dual bound's work grows with the square of the dates.
  constexpr int most_on_index = 1000;
  if (is_on_index && contract.exercises != Terms::american && contract.exercises > most_on_index)
    row.refuse("exercises",
               fmt::format("is above {}, the limit on several assets; so many dates are an american",
                           most_on_index));
  if (contract.model.is<Merton>())
    row.refuse("exercise",
               "is not covered under merton; early exercise needs black-scholes, heston or local-vol");
}

void read_strike(const Row& row, Contract& contract) {
  if (contract.product.is<Autocall>()) return;
  const bool may_float = contract.product.is<Asian>() || contract.product.is<Lookback>();
  if (may_float && !row.has("strike")) return;
  if (has_percent_sign(row.text("strike")))
    row.refuse("strike",
               "is a percentage, and strikes are prices; multiply it by the price that it is a share of");
  const bool may_be_negative = contract.product.is<SpreadOption>();
  contract.strike = plain_number(row, "strike", may_be_negative ? -largest_price : 0, largest_price);
}

void read_product(const Row& row, Contract& contract) {
  contract.product = contract.product.visit([&]<class Kind>(const Kind& /*blank*/) {
    Kind kind = Kind::read(row, contract);
    if constexpr (std::is_same_v<Kind, Asian>) kind.is_floating = !row.has("strike");
    if constexpr (std::is_same_v<Kind, Barrier>) kind.was_hit = is_yes(row, "barrier_hit");
    return AnyProduct(kind);
  });
}

void read_index_fixings(const Row& row, const std::optional<Moment>& today, Contract& contract,
                        Setting& setting) {
  if (OnIndex::has_barrier(row)) {
    read_all_fixings(row, today, contract, setting);
    if (setting.dates.empty() && contract.fixings == 0)
      row.refuse("barrier", "is watched on dates only, for this product; give fixings or fixing_times");
    return;
  }
  for (const std::string_view column :
       {"rebate", "barrier_hit", "fixings", "first_fixing", "fixing_times", "fixing_dates"}) {
    if (!is_void(row.text(column)) && !(column == "fixings" && row.try_number(column) == 1.0)) {
      row.refuse(column,
                 "is for a barrier, and the row has none; this product pays on the final prices alone");
    }
  }
}

/// The cell that gives the row's maturity.
std::string_view column_of_maturity(const Row& row) {
  for (const std::string_view column : {"maturity", "expiry", "observation_dates"}) {
    if (row.has(column)) return column;
  }
  return "observation_times";
}

}  // namespace

Contract contract_in(const Row& row, const std::optional<Moment>& today) {
  Contract contract{{}, {}, kind_in<AnyProduct>(row, "product"), kind_in<AnyModel>(row, "model")};
  if (contract.product.is<Autocall>()) {
    for (const std::string_view column : {"type", "strike"}) {
      if (!is_void(row.text(column)))
        row.refuse(column,
                   "is no term of an autocall, whose levels are autocall_level, knock_in and put_strike; "
                   "empty the cell");
    }
    if (contract.model.is<Merton>())
      row.refuse("model", "is not covered for an autocall; use black-scholes, heston or local-vol");
    contract.maturity =
        row.has("maturity") || row.has("expiry") ? maturity_in(row, today) : last_observation(row, today);
  } else {
    contract.is_call = is_call_in(row);
    contract.maturity = maturity_in(row, today);
  }
  if (row.has("exercise") || row.has("exercises")) contract.exercises = exercises_in(row);
  check_exercise(row, contract);
  return contract;
}

void read_flat_terms(const Row& row, Contract& contract) {
  contract.spot = AssetCell(row, "spot", 1).figure(0, price_in);
  contract.rate = rate_in(row, "rate");
  contract.dividend = row.has("dividend") ? dividend_in(row, "dividend") : 0;
  contract.model = contract.model.visit([&](const auto& kind) { return AnyModel(kind.read(row, contract)); });
  read_strike(row, contract);
  if (watches_path(contract)) read_fixings(row, contract);
  read_product(row, contract);
}

void read_all_terms(const Row& row, const Underlyings& underlyings, const Surroundings& surroundings,
                    Contract& contract) {
  read_strike(row, contract);
  // The assets depend on the product's terms, and a lookback's on the spot.
  if (!contract.product.is<Lookback>()) read_product(row, contract);
  Setting setting = read_assets(row, underlyings, surroundings, contract);
  contract.spot = Outlook(setting, 0).spot();
  if (contract.product.is<Lookback>()) read_product(row, contract);

  if (contract.product.is<Autocall>()) {
    read_observations(row, surroundings.today, contract.maturity, setting);
  } else if (has_assets(contract)) {
    read_index_fixings(row, surroundings.today, contract, setting);
  } else if (watches_path(contract)) {
    read_all_fixings(row, surroundings.today, contract, setting);
  }
  const bool keeps_setting =
      says_more_than_terms(setting) || !setting.assets.front().name.empty() || needs_setting(row, contract);
  give_setting(contract, std::move(setting));
  if (!keeps_setting) contract.setting.reset();
}

bool needs_setting(const Row& row, const Contract& contract) {
  return has_assets(contract) || contract.model.is<LocalVol>() ||
         (contract.product.is<Asian>() && !row.has("strike"));
}

void check_fit(const Row& row, const Contract& contract, const Method& method) {
  const bool is_black_scholes = contract.model.is<BlackScholes>();
  ModelTraits model = contract.model.visit([&](const auto& kind) { return kind.traits(contract); });
  for (std::size_t place = 1; contract.setting && place < contract.setting->assets.size(); ++place) {
    const Asset& asset = contract.setting->assets[place];
    Terms terms = contract;
    terms.vol = sqrt(asset.vol.mean(contract.maturity));
    const ModelTraits own =
        contract.model.is<Heston>() ? asset.heston.traits(terms) : BlackScholes::traits(terms);
    model.deviation = greater(model.deviation, own.deviation);
  }
  const double limit = largest_deviation(method.single_precision && method.is_plain() && is_black_scholes &&
                                         contract.product.is<European>() && contract.exercises == 0);
  if (model.deviation > limit) {
    row.refuse(
        is_black_scholes && row.has("vol") ? "vol" : column_of_maturity(row),
        fmt::format("puts the vol times the root of the maturity above {:g}, the limit in this precision",
                    limit));
  }
  const double steps = std::ceil(static_cast<double>(method.steps_per_year.value_or(0)) * contract.maturity);
  const bool takes_steps = model.steps_per_year != 0 || contract.model.is<LocalVol>() ||
                           (contract.product.is<Asian>() && contract.fixings == 0);
  if (takes_steps && steps > most_steps)
    row.refuse(
        column_of_maturity(row),
        fmt::format("needs {:.0f} steps, and the limit is {}; lower --steps-per-year", steps, most_steps));
}

std::string_view column_of_past(const Row& row, const Contract& contract) {
  if (contract.product.is<Asian>()) return "past_fixings";
  if (contract.product.is<Lookback>()) return "extreme";
  if (contract.product.is<Autocall>()) return "initial";
  return contract.product.is<Barrier>() || (has_assets(contract) && OnIndex::has_barrier(row)) ? "barrier_hit"
                                                                                               : "";
}

std::vector<std::string> product_columns(const Contract& contract) {
  return contract.product.visit([](const auto& kind) { return kind.columns(); });
}

}  // namespace furrow::jobs::price
