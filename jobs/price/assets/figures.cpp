#include "price/assets/figures.hpp"

namespace furrow::jobs::price::multi {
namespace {

// What Greeks along paths leave out, as shares of a path's figure. A fitted policy's boundary is not quite
// the best, the less so where it is fitted on some dates only; these are from options that a grid can price
// too.
constexpr double policy_bias = 0.004;
constexpr double sparse_policy_bias = 0.012;
// Heston's scheme jumps where it changes its form.
constexpr double heston_bias = 0.002;

struct Moments {
  double mean;
  double mean_square;
  double samples;

  [[nodiscard]] double variance_of_mean() const {
    return (greater(mean_square - mean * mean, 0.0) + variance_resolution * mean_square) /
           greater(samples - 1, 1.0);
  }
};

Moments moments_in(const AssetRow& row, const u64* sums, double samples) {
  return {row.sum.value(sums) / samples, row.sum_of_squares.value(sums + FixedSum::words) / samples, samples};
}

}  // namespace

Method price_method(Method method) {
  method.control = method.greeks = false;
  return method;
}

std::optional<Estimate> Figures::of_paths() const {
  if (!supports_estimate(method_, tally_)) return std::nullopt;
  const Reading reading{.sum = row_.sum,
                        .sum_of_squares = row_.sum_of_squares,
                        .factors = {1},
                        .sure = {},
                        .path_sizes = {notes_.path_size},
                        .jumps = {notes_.jump},
                        .jump_chance = 1,
                        .resolution = 1e-13 * notes_.scale + NormalTable::accuracy * notes_.jump / 2,
                        .tail_deviation = notes_.tail_deviation,
                        .bias_per_gap = notes_.bias_per_gap,
                        .has_fine_check = row_.check == Grid::fine_check,
                        .is_certain = notes_.deviation == 0 || row_.sign == 0};
  return estimate_of(contract_, method_, reading, tally_);
}

std::optional<double> Figures::gap() const {
  const u64* sums = tally_ + row_.gap_word(method_.layout());
  if (row_.exercise.outer_paths == 0) return notes_.between_dates;
  if (sums[ExercisePlan::gap_count] != row_.exercise.outer_paths) return std::nullopt;
  const Moments gaps = moments_in(row_, sums + ExercisePlan::gap_sum, row_.exercise.outer_paths);
  return gaps.mean + sqrt(gaps.variance_of_mean()) + notes_.between_dates;
}

IndexToday Figures::exercise_today() const {
  IndexToday best{0, {}};
  if (contract_.exercises != Terms::american) return best;
  const Setting& setting = *contract_.setting;
  for (const bool is_after_dividends : {false, true}) {
    std::vector<double> prices;
    for (std::size_t asset = 0; asset < setting.assets.size(); ++asset)
      prices.push_back(is_after_dividends ? greater(Outlook(setting, asset).spot(), tiny)
                                          : setting.assets[asset].spot);
    IndexToday own = index_today(contract_, prices);
    own.amount = setting.fx_fixed * row_.sign * (own.amount - row_.strike);
    for (double& slope : own.slopes) slope *= setting.fx_fixed * row_.sign;
    if (own.amount > best.amount) best = own;
  }
  return best;
}

std::optional<Estimate> Figures::estimate() const {
  std::optional<Estimate> estimate = of_paths();
  if (!estimate || contract_.exercises == 0) return estimate;
  const std::optional<double> found_gap = gap();
  if (!found_gap) return std::nullopt;
  const auto [held, noise] = estimate->price;
  const double today = exercise_today().amount;
  estimate->is_lower_bound = method_.lower_bound && row_.exercise.dates > 1;
  const double lower = greater(held, today);
  const double upper = estimate->is_lower_bound ? lower : greater(held + *found_gap, today);
  const double half_gap = (upper - lower) / 2;
  const double own_noise = held + *found_gap + 4 * noise < today ? 0 : noise;
  estimate->price = {lower + half_gap, sqrt(own_noise * own_noise + half_gap * half_gap)};
  return estimate;
}

Measured Figures::measured(u32 series, double path_size, double bias) const {
  const TallyLayout layout = method_.layout();
  const auto moments_of = [&](u32 set) {
    return moments_in(
        row_, tally_ + row_.greek_word(layout, set, series),
        static_cast<double>(tally_[set * layout.words() + TallyLayout::paths]) / method_.twins());
  };
  const Moments own = moments_of(0);
  if (!(sqrt(own.mean_square) < 1e10 * notes_.scale)) return {};
  double variance = own.variance_of_mean();
  if (row_.sets() > 1 && tally_[layout.words() + TallyLayout::paths] != 0) {
    const Moments check = moments_of(1);
    variance += squared_bias(own.mean - check.mean, variance + check.variance_of_mean(), notes_.bias_per_gap,
                             row_.check == Grid::fine_check);
  }
  const bool is_rare = own.samples * own.mean * own.mean <= enough_paths * own.mean_square;
  const double unmet = is_rare && notes_.deviation != 0 ? unmet_paths * path_size / own.samples : 0;
  // A bias goes with the size of a path's figure, whose mean may be near 0, but not with a likelihood's
  // noise.
  const double lean = bias * lesser(sqrt(own.mean_square), 2 * std::fabs(own.mean) + path_size / 10);
  return {own.mean, sqrt(variance + unmet * unmet + lean * lean)};
}

Greeks Figures::greeks() const {
  const Setting& setting = *contract_.setting;
  const double years = contract_.maturity;
  Greeks greeks;
  if (const IndexToday today = exercise_today();
      today.amount > 0 && today.amount >= estimate().value().price.value) {
    for (std::size_t asset = 0; asset < today.slopes.size(); ++asset) {
      const double power = row_.index == Index::product ? setting.assets[asset].weight : 1;
      const double gamma = today.slopes[asset] * (power - 1) / setting.assets[asset].spot;
      greeks.assets.push_back({{today.slopes[asset], 0}, {gamma, 0}, {0, 0}, {0, 0}});
    }
    greeks.theta = greeks.rho = {0, 0};
    return greeks;
  }

  const double bias = row_.exercise.dates <= 1                         ? quick::accuracy
                      : row_.exercise.knots + 1 == row_.exercise.dates ? policy_bias
                                                                       : sparse_policy_bias;
  const double deviation = std::clamp(notes_.deviation, 1e-6, 1.0);
  const double per_move = notes_.path_size / deviation;
  const double of_vol = row_.dynamics == AssetRow::heston ? greater(bias, heston_bias) : bias;
  for (u32 asset = 0; asset < row_.assets; ++asset) {
    const Asset& own = setting.assets[asset];
    const double spot = greater(Outlook(setting, asset).spot(), tiny);
    const auto figure = [&](GreekSeries::OfAsset greek, double size, double own_bias) {
      return measured(GreekSeries::of(asset, greek), size, own_bias);
    };
    // The likelihood ratio needs some noise that is the asset's alone.
    const bool has_own_noise =
        !notes_.is_singular && (row_.dynamics == AssetRow::heston
                                    ? std::fabs(own.heston.rho) < 1 && notes_.deviation > 0
                                    : row_.dynamics == AssetRow::lognormal && own.vol.points[0].value > 0);
    greeks.assets.push_back(
        {figure(GreekSeries::delta, per_move, bias).times(1 / spot),
         years == 0      ? Measured{0, 0}
         : has_own_noise ? figure(GreekSeries::gamma, per_move / deviation, bias).times(1 / spot / spot)
                         : Measured{},
         row_.partner >= 0 && notes_.is_singular ? Measured{}
                                                 : figure(GreekSeries::vega, per_move * sqrt(years), of_vol),
         figure(GreekSeries::dividend, per_move * years, bias)});
  }
  if (years > 0) greeks.theta = measured(GreekSeries::theta, notes_.path_size / years, of_vol).times(-1);
  greeks.rho = measured(GreekSeries::rho, per_move * years, bias);
  for (u32 series = GreekSeries::first_correlation(row_.assets); series < row_.greek_series; ++series)
    greeks.correlations.push_back(notes_.is_singular ? Measured{} : measured(series, notes_.path_size, bias));
  return greeks;
}

}  // namespace furrow::jobs::price::multi
