#include "price/implicit/plan.hpp"

#include "price/grid/common.hpp"
#include "price/implicit/mesh.hpp"

namespace furrow::jobs::price::implicit {
namespace {

/// A bumped problem has the same nodes, so its value moves smoothly, and one small bump gives a slope.
constexpr double small_bump = 1e-6;
/// A table has ripples as the spot moves, which a second difference must step over.
constexpr double spot_bump = 0.01;

void add_periods(std::vector<Period>& periods, const Setting& setting, double maturity, Bump bump) {
  const Outlook outlook(setting, 0, bump);
  const std::vector<Point>& dividends = outlook.asset().cash;
  std::vector<double> ends = knots_of(setting, maturity);
  ends.push_back(maturity);
  double start = 0;
  for (const double end : ends) {
    double cash = 0;
    for (std::size_t place = 0; place < dividends.size(); ++place) {
      if (dividends[place].time == end && end > 0 && outlook.spot() > 0) cash += outlook.cash(place);
    }
    periods.push_back({.start = start,
                       .end = end,
                       .discount = exp(-outlook.interest(start)),
                       .rate = outlook.rate_at(start),
                       .forward = greater(outlook.forward(start), 0.0),
                       .carry = outlook.carry_at(start),
                       .next_forward = outlook.forward(end),
                       .cash = cash});
    start = end;
  }
}

/// A put is exercised at a price of 0 unless the rate is negative, and a call at a vast one unless the yield
/// is.
Edges edges_of(const Problem& problem, std::span<const Period> periods) {
  if (!problem.is_american()) return Edges::none;
  const bool is_call = problem.sign > 0;
  const bool may_wait = std::ranges::any_of(periods, [&](const Period& period) {
    return is_call ? period.rate < period.carry || problem.fx_covariance < 0 : period.rate < 0;
  });
  return may_wait ? Edges::both : is_call ? Edges::lower : Edges::upper;
}

/// Puts each table in the plan once, however many rows share it.
class Tables {
 public:
  explicit Tables(Plan& plan) : plan_(plan) {}

  void give(Problem& problem, const std::shared_ptr<const LocalVols>& plain, const Setting& setting,
            double maturity, Bump bump) {
    const auto [bands, are_new] = first_bands_.try_emplace(plain, plan_.bands.size());
    if (are_new) add_bands(*plain);
    const auto [table, is_new] = tables_.try_emplace({plain.get(), bump}, plan_.vols.size());
    if (is_new) add_vols(bump.what == Bump::none ? *plain : bumped(*plain, setting, bump));
    problem.bands = static_cast<u32>(plain->changes_until(maturity).size()) + 1;
    problem.first_band = bands->second;
    problem.table = table->second;
  }

 private:
  /// When the spot moves, the table's columns stay at their prices, as the grid's do.
  static LocalVols bumped(const LocalVols& plain, const Setting& setting, Bump bump) {
    std::vector<LocalVols::Sheet> sheets = plain.sheets;
    for (LocalVols::Sheet& sheet : sheets)
      sheet.least_moneyness -= log_of_moderate(1 + bump.of(Bump::spot).size);
    return local_vols(Outlook(setting, 0, bump), sheets);
  }

  void add_bands(const LocalVols& table) {
    u64 first_vol = 0;
    for (const LocalVols::Sheet& sheet : table.sheets) {
      for (u32 row = 0; row < LocalVols::rows; ++row, first_vol += LocalVols::columns)
        plan_.bands.push_back(
            {sheet.start_of(row), sheet.least_moneyness, sheet.columns_per_unit, first_vol});
    }
  }

  void add_vols(const LocalVols& table) {
    plan_.vols.insert(plan_.vols.end(), table.vols.begin(), table.vols.end());
  }

  Plan& plan_;
  std::map<std::shared_ptr<const LocalVols>, u64> first_bands_;
  std::map<std::pair<const LocalVols*, Bump>, u64> tables_;
};

}  // namespace

std::vector<Bump> bumps_of(const Case& own, const Method& method) {
  std::vector<Bump> bumps{{}};
  const Pass& pass = own.pass;
  if (!method.greeks || pass.purpose == Pass::scenario || own.contract->maturity == 0) return bumps;
  const auto add = [&](Bump bump) {
    const double unit = bump.what == Bump::cash ? grid::full_spot(*own.contract) : 1;
    if (bump.what != Bump::none) bumps.push_back(bump.by(small_bump * unit));
  };
  add(pass.vol);
  add(pass.rate);
  if (pass.purpose == Pass::risk) return bumps;
  if (pass.rate.what != Bump::dividend && pass.rate.what != Bump::cash) add({Bump::dividend});
  if (own.contract->model.is<LocalVol>()) {
    for (const double times : {1, -1, 2, -2}) bumps.push_back(Bump{Bump::spot}.by(times * spot_bump));
  }
  return bumps;
}

Plan::Plan(const Method& method, u32 count, const CaseAt& case_at) {
  Tables tables(*this);
  for (u32 place = 0; place < count; ++place) {
    const Case own = case_at(place);
    const Contract& contract = *own.contract;
    const std::shared_ptr<const Setting> setting = setting_of(contract);
    const Asset& asset = setting->assets[0];
    const std::shared_ptr<const LocalVols> table =
        contract.model.is<LocalVol>() ? shared_local_vols(*setting, 0) : nullptr;
    Problem problem{.mesh = mesh_of(contract, Outlook(*setting, 0), table.get()),
                    .sign = contract.sign(),
                    .strike = contract.strike,
                    .exercises = contract.exercises,
                    .heston = asset.heston,
                    .fx_covariance = setting->is_quanto ? asset.fx_covariance : 0};
    const u64 plain_periods = periods.size();
    for (const Bump& bump : bumps_of(own, method)) {
      const bool keeps_periods = bump.what == Bump::vol || bump.what == Bump::spot;
      problem.first_period = keeps_periods ? plain_periods : periods.size();
      if (!keeps_periods) {
        add_periods(periods, *setting, contract.maturity, bump);
        problem.periods = static_cast<u32>(periods.size() - problem.first_period);
      }
      problem.edges = edges_of(problem, std::span(periods).subspan(problem.first_period, problem.periods));
      const double vol = table ? 1 : contract.vol + bump.of(Bump::vol).size;
      problem.first_variance = vol * vol;
      if (table) tables.give(problem, table, *setting, contract.maturity, bump);
      problems.push_back(problem);
    }
    first_problems.push_back(static_cast<u32>(problems.size()));
  }
}

}  // namespace furrow::jobs::price::implicit
