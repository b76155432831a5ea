#include "price/plan.hpp"

#include <bit>

#include "price/european_kernel.hpp"
#include "price/greeks.hpp"

namespace furrow::jobs::price {
namespace {

/// A short option whose steps leave a bias gets this many all the same, unless --steps-per-year is lower.
constexpr double least_biased_steps = 16;

Market market_of(const Contract& contract, const ModelTraits& model) {
  return {contract.model == 0, model.exact_steps, [&contract] {
            return with_model(contract, [&](const auto& kind) { return kind.legs(contract); });
          }};
}

Schedule schedule_of(const Contract& contract, double steps_per_year) {
  const auto steps_in = [&](double years) {
    return static_cast<u32>(greater(1.0, std::ceil(years * steps_per_year - 1e-9)));
  };
  if (contract.maturity == 0) return {.fixes_today = true};
  if (contract.fixings <= 1)
    return {.first_steps = steps_in(contract.maturity), .first_years = contract.maturity};
  const bool today = contract.first_fixing == 0;
  const double spacing = (contract.maturity - contract.first_fixing) / (contract.fixings - 1);
  const double first = today ? spacing : contract.first_fixing;
  return {steps_in(first), steps_in(spacing), contract.fixings - (today ? 2 : 1), today, first, spacing};
}

/// About 8192 steps, in whole batches. Longer where a tally's limbs could not take so many terms.
u64 lane_samples(u64 steps_per_sample, u64 samples) {
  const u64 wanted = std::bit_floor(std::clamp<u64>(8192 / greater<u64>(steps_per_sample, 1), 64, 1024));
  return greater(wanted, std::bit_ceil(blocks_for(samples, FixedSum::max_terms)));
}

}  // namespace

bool is_plain_european(const Contract& contract, const Method& method) {
  return contract.product == 0 && contract.model == 0 && !method.sobol && !method.antithetic &&
         !method.control && !method.greeks;
}

PathTally tally_layout(const Method& method) {
  return {method.greeks ? most_outputs : 1, method.control, method.replicates()};
}

double pricing_bytes(u64 rows, u64 plain, const Method& method) {
  return static_cast<double>((plain > 0 ? rows * sizeof(EuropeanLanes) : 0) +
                             (plain < rows ? rows * sizeof(PathOption) : 0) +

                             rows * tally_layout(method).words() * sizeof(u64));
}

Plan::Plan(const Contract& contract, const Method& method)
    : contract(contract),
      model(with_model(contract, [&](const auto& kind) { return kind.traits(contract); })),
      product(with_product(contract, [&](const auto& kind) { return kind.traits(contract); })),
      market(market_of(contract, model)),
      by_parity(contract.product == 0 && contract.is_call && model.tail_deviation > largest_direct_call) {
  const bool continuous =
      contract.fixings == 0 && with_product(contract, [](const auto& kind) { return kind.watches_path; });
  has_step_bias = contract.maturity > 0 && !product.is_settled &&
                  (!model.exact_steps || (continuous && (product.needs_steps || !model.exact_bridge)));
  const auto asked = static_cast<double>(method.steps_per_year);
  const double steps_per_year =
      has_step_bias ? greater(asked, lesser(asked, least_biased_steps) / contract.maturity) : 0;
  schedule = schedule_of(contract, greater(steps_per_year, model.least_steps_per_year));
}

double Plan::scale() const {
  const double discount = discount_of(contract);
  return greater(
      asset_of(contract),
      greater(1.0, discount) * greater(contract.spot, greater(contract.strike, product.largest_amount)));
}

double Plan::control_mean() const {
  return with_product(contract, [&](auto kind) {
    kind.prepare(contract, schedule, market);
    return kind.control_mean(contract, schedule, market);
  });
}

std::optional<double> Plan::closed_form() const {
  return with_product(contract, [&](const auto& kind) { return kind.closed_form(contract, market); });
}

Scenario Plan::scenario(const Contract& moved, double delay) const {
  Contract later = moved;
  later.maturity += delay;
  Scenario scenario{.spot = later.spot,
                    .strike = later.strike,
                    .sign = by_parity ? -1 : later.sign(),
                    .rate = later.rate,
                    .discount = discount_of(later),
                    .addend = by_parity ? asset_of(later) - later.strike * discount_of(later) : 0,
                    .step_years = {(schedule.first_years + delay) / greater(schedule.first_steps, 1U),
                                   schedule.later_years / greater(schedule.later_steps, 1U)}};
  for (const int leg : {0, 1}) {
    scenario.model[leg] = with_model(later, [&](const auto& kind) {
      return Parcel<9>::of(kind.stepper(later, scenario.step_years[leg]));
    });
  }
  scenario.product = with_product(later, [&](auto kind) {
    kind.prepare(later, schedule, market);
    return Parcel<6>::of(kind);
  });
  return scenario;
}

void add_scenarios(const Plan& plan, const Method& method, std::vector<Scenario>& scenarios) {
  scenarios.push_back(plan.scenario(plan.contract, 0));
  if (method.greeks) add_greek_scenarios(plan, scenarios);
}

PathOption path_option(const Plan& plan, const Method& method, u32 first_scenario) {
  const std::size_t count = 1 + (method.greeks ? greek_scenario_count(plan.contract) : 0);
  // A payoff passes 2^30 times the scale once in 2^30 paths at most, and the top limb has room for those.
  const double bound = 0x1p40 * plan.scale();
  const Contract& contract = plan.contract;
  return {.key = stream_key(method.seed, contract.id),
          .sum = FixedSum(bound),
          .sum_of_squares = FixedSum(bound * bound),
          .first_scenario = first_scenario,
          .steps = static_cast<u32>(plan.schedule.steps()),
          .first_steps = plan.schedule.first_steps,
          .later_steps = plan.schedule.later_steps,
          .lane_samples = static_cast<std::uint16_t>(lane_samples(
              plan.schedule.steps() * count * method.twins(), method.samples * method.replicates())),
          .scenarios = static_cast<std::uint8_t>(count),
          .product = contract.product,
          .model = contract.model,
          .factors =
              with_model(contract, [](const auto& kind) { return static_cast<std::uint8_t>(kind.factors); })};
}

}  // namespace furrow::jobs::price
