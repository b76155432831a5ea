#include "price/version_1.hpp"

#include <algorithm>
#include <bit>

#include "price/engine/plan.hpp"
#include "price/european.hpp"

// These numbers and formulas describe stored bytes. They stay as they are, whatever the engine comes to do.
namespace furrow::jobs::price {
namespace v1 {
namespace {

constexpr u64 default_steps_per_year = 32;
constexpr u64 european_unit_paths = 1024;

// The words of a plain European's tally. The second counted the paths that paid.
constexpr int paths_word = 0;
constexpr int sum_word = 2;
constexpr int squares_word = sum_word + FixedSum::words;

bool had_european_kernel(const Contract& contract, const Method& method) {
  return method.is_plain() && contract.product.is<European>() && contract.model.is<BlackScholes>();
}

bool was_settled(const Contract& contract) {
  const AnyProduct& product = contract.product;
  if (product.is<Barrier>())
    return product.as<Barrier>().is_past(contract) && !product.as<Barrier>().knocks_in;
  if (product.is<CashDigital>()) return product.as<CashDigital>().cash == 0;
  return product.is<European>() && !contract.is_call && contract.strike == 0;
}

/// Such a row had the flag step-bias, and an error without that bias.
bool had_step_bias(const Contract& contract) {
  if (contract.maturity == 0 || was_settled(contract)) return false;
  if (contract.model.is<Heston>()) return true;
  const bool jumps = contract.model.is<Merton>() && contract.model.as<Merton>().jump_rate != 0;
  const bool has_bridges = contract.product.is<Barrier>() || contract.product.is<Lookback>();
  return contract.fixings == 0 && (contract.product.is<Asian>() || (has_bridges && jumps));
}

double steps_per_year(const Contract& contract, const Method& method) {
  constexpr double least_biased_steps = 16;
  constexpr double most_jumps_in_a_step = 16;
  const auto asked = static_cast<double>(method.steps_per_year.value_or(default_steps_per_year));
  const double steps =
      had_step_bias(contract) ? greater(asked, lesser(asked, least_biased_steps) / contract.maturity) : 0;
  const AnyModel& model = contract.model;
  if (model.is<Heston>()) return std::max({steps, 4 * model.as<Heston>().xi, model.as<Heston>().kappa});
  return model.is<Merton>() ? greater(steps, model.as<Merton>().jump_rate / most_jumps_in_a_step) : steps;
}

u64 path_steps(const Contract& contract, const Method& method) {
  if (contract.maturity == 0) return 0;
  const auto steps_in = [rate = steps_per_year(contract, method)](double years) {
    return static_cast<u64>(greater(1.0, std::ceil(years * rate - 1e-9)));
  };
  if (contract.fixings <= 1) return steps_in(contract.maturity);
  const double spacing = (contract.maturity - contract.first_fixing) / (contract.fixings - 1);
  return (contract.first_fixing == 0 ? 0 : steps_in(contract.first_fixing)) +
         steps_in(spacing) * (contract.fixings - 1);
}

u64 unit_samples(const Contract& contract, const Method& method) {
  if (had_european_kernel(contract, method)) return european_unit_paths;
  // With Greeks, a path was walked again for each bumped input.
  constexpr u64 walks_for_greeks = 11;
  const u64 steps = path_steps(contract, method) * (method.greeks ? walks_for_greeks : 1) * method.twins();
  return greater(std::bit_floor(std::clamp<u64>(8192 / greater<u64>(steps, 1), 64, 1024)),
                 std::bit_ceil(blocks_for(method.all_samples(), FixedSum::max_terms)));
}

int tally_words(const Method& method) {
  const int control = method.control ? 1 : 0;
  const int series = (method.greeks ? 6 : 1) + control;
  const int replicates = method.sobol ? static_cast<int>(method.replicates()) : 0;
  return sum_word + (2 * series + control) * FixedSum::words + replicates * (1 + series * FixedSum::words);
}

/// A plain European summed its payoff less a pivot, both in units of the median final price.
struct PivotedSums {
  double side;  ///< 1 if a call was simulated, or -1.
  double strike;
  double pivot;
  FixedSum sum;
  FixedSum sum_of_squares;

  explicit PivotedSums(const Terms& terms) {
    constexpr double widest_call = 2;
    constexpr double furthest_normal = 7.55;
    const double deviation = terms.vol * sqrt(terms.maturity);
    side = terms.is_call && deviation <= widest_call ? 1 : -1;
    strike = terms.strike * discount_of(terms) / (asset_of(terms) * exp(-deviation * deviation / 2));
    pivot = greater(0.0, side * (1 - strike));
    const double largest_growth = 2 * exp(furthest_normal * deviation);
    const double bound = side > 0 ? largest_growth : greater(1.0, lesser(pivot, largest_growth));
    sum = FixedSum(2 * european_unit_paths * bound);
    sum_of_squares = FixedSum(2 * european_unit_paths * bound * bound);
  }
};

std::string counted_rows(u64 rows) { return std::to_string(rows) + (rows == 1 ? " row" : " rows"); }

class PriceMigration final : public Migration {
 public:
  explicit PriceMigration(const Pricer& pricer) : method_(pricer.method()), pricer_(pricer) {}

  [[nodiscard]] Shape shape() const override {
    Shape shape{.group_units = {}, .tally_words = tally_words(method_), .item_name = "paths"};
    for (const Contract& contract : pricer_.contracts())
      shape.group_units.push_back(blocks_for(method_.samples, unit_samples(contract, method_)) *
                                  method_.replicates());
    return shape;
  }

  /// The European kernel draws the same normals in the same units. Where it still simulates the same payoff
  /// on all of them, the sums differ by a shift and a factor.
  [[nodiscard]] u64 convert(std::size_t row, const u64* old, u64* tally) const override {
    const Contract& contract = pricer_.contracts()[row];
    if (EuropeanBook::unit_samples != european_unit_paths || !had_european_kernel(contract, method_) ||
        pricer_.route(row) != Route::european)
      return 0;
    const PivotedSums then(contract);
    const EuropeanRow now = european_row(contract, method_);
    if (now.least_energy != 0 || now.is_swapped || now.side != then.side) return 0;

    const auto paths = static_cast<double>(old[paths_word]);
    const double sum = then.sum.value(old + sum_word);
    const double squares = then.sum_of_squares.value(old + squares_word);
    const double factor = 2 / then.strike;
    const EuropeanBook format{};
    tally[TallyLayout::paths] = old[paths_word];
    format.sum.add(factor * (sum + paths * then.pivot), tally + TallyLayout::sum(price_series));
    format.sum_of_squares.add(factor * factor * (squares + then.pivot * (2 * sum + paths * then.pivot)),
                              tally + TallyLayout::squares(price_series));
    return blocks_for(old[paths_word], european_unit_paths);
  }

  [[nodiscard]] std::vector<std::string> corrections() const override {
    u64 biased = 0;
    u64 rare = 0;
    for (std::size_t row = 0; row < pricer_.contracts().size(); ++row) {
      const Contract& contract = pricer_.contracts()[row];
      if (pricer_.route(row) == Route::european) {
        rare += rarely_pays(contract) ? 1 : 0;
        continue;
      }
      PathRow planned{};
      PathNotes notes{};
      std::vector<Span> spans;
      plan_row(contract, method_, planned, notes, spans);
      biased += had_step_bias(contract) || planned.check != Grid::price ? 1 : 0;
      rare += planned.tilt != 0 ? 1 : 0;
    }
    std::vector<std::string> kinds;
    if (biased > 0) kinds.push_back("the bias of time steps in " + counted_rows(biased));
    if (rare > 0) kinds.push_back("the rare payoff in " + counted_rows(rare));
    if (method_.greeks) kinds.emplace_back("the Greeks");
    return kinds;
  }

 private:
  /// One that nearly always pays is priced through its rare opposite too, but was right before.
  [[nodiscard]] bool rarely_pays(const Contract& european) const {
    return european_row(european, method_).least_energy != 0 &&
           european_reading(european, method_).sure.assets == 0;
  }

  Method method_;
  const Pricer& pricer_;
};

}  // namespace
}  // namespace v1

OlderVersion version_1() { return {1, {{"steps-per-year", v1::default_steps_per_year}}, {"positions"}}; }

std::unique_ptr<Migration> migration_from_version_1(const Pricer& pricer) {
  return std::make_unique<v1::PriceMigration>(pricer);
}

}  // namespace furrow::jobs::price
