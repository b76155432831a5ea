#include "price/estimate.hpp"

#include <numeric>

#include "price/greeks.hpp"

namespace furrow::jobs::price {
namespace {

/// A variance is a difference of sums of squares, and is known to about this share of them.
constexpr double variance_resolution = 4e-15;

class Sums {
 public:
  Sums(const Method& method, const PathOption& option, const u64* tally)
      : layout_(tally_layout(method)),
        option_(option),
        tally_(tally),
        samples_(static_cast<double>(tally[PathTally::paths]) / method.twins()) {}

  [[nodiscard]] double mean(int series) const {
    return option_.sum.value(tally_ + PathTally::sum(series)) / samples_;
  }
  [[nodiscard]] double mean_square(int series) const {
    return option_.sum_of_squares.value(tally_ + PathTally::squares(series)) / samples_;
  }
  [[nodiscard]] double variance(int series) const {
    return greater(0.0, mean_square(series) - mean(series) * mean(series));
  }

  [[nodiscard]] double covariance_with_control() const {
    return option_.sum_of_squares.value(tally_ + layout_.products()) / samples_ -
           mean(price_output) * mean(layout_.outputs);
  }

  /// The mean of a series less `slope` times the control, with its error.
  [[nodiscard]] Measured measure(int series, double slope) const {
    const double value = mean(series) - (slope == 0 ? 0 : slope * mean(layout_.outputs));
    if (layout_.replicates == 1) {
      const double explained = slope == 0 ? 0 : slope * covariance_with_control();
      const double left =
          greater(0.0, variance(series) - explained) + variance_resolution * mean_square(series);
      return {value, sqrt(left / (samples_ - (slope == 0 ? 1 : 2)))};
    }
    double squares = 0;
    double replicates = 0;
    for (u32 replicate = 0; replicate < layout_.replicates; ++replicate) {
      const auto count = static_cast<double>(tally_[layout_.replicate_count(replicate)]);
      if (count == 0) continue;
      const auto sum = [&](int which) {
        return option_.sum.value(tally_ + layout_.replicate_sum(replicate, which));
      };
      const double gap = (sum(series) - (slope == 0 ? 0 : slope * sum(layout_.outputs))) / count - value;
      squares += gap * gap;
      ++replicates;
    }
    // Where every replicate has as many points past a payoff's jump, they agree, and are all off by up to one
    // point.
    const double one_point = sqrt(variance(series)) / samples_;
    return {value, sqrt(squares / (replicates - 1) / replicates + (slope == 0 ? one_point * one_point : 0))};
  }

 private:
  PathTally layout_;
  const PathOption& option_;
  const u64* tally_;
  double samples_;
};

/// The control's weight, or 0 where the paths cannot show what it leaves unexplained.
double control_slope(const Plan& plan, const Sums& sums, int control, double paid, double paths) {
  const bool always_paid = !plan.has_step_bias && plan.contract.product == 0 && paths - paid < enough_paths;
  if (paid < enough_paths || always_paid || is_too_rare(2 * plan.model.tail_deviation, paths)) return 0;
  if (sums.variance(control) <= 1e3 * variance_resolution * sums.mean_square(control)) return 0;
  const double slope = sums.covariance_with_control() / sums.variance(control);
  const double left = sums.variance(price_output) - slope * sums.covariance_with_control();
  return left > 1e3 * variance_resolution * sums.mean_square(price_output) ? slope : 0;
}

/// What the paths' spread cannot show: a payoff's jump that few paths met, or none, and one that Sobol's
/// replicates all met equally often. It is two paths' worth of the jump, unless the model makes it rarer.
double jump_allowance(const Plan& plan, double paths) {
  if (plan.is_certain() || plan.product.jump == 0 || plan.product.jump_level == 0) return 0;
  const Contract& contract = plan.contract;
  // Other models have fatter tails than their deviation says.
  const double deviation = (plan.market.is_black_scholes ? 1 : 3) * plan.model.deviation;
  const double drift =
      std::fabs(contract.rate - contract.dividend) * contract.maturity + deviation * deviation / 2;
  const double distance = std::fabs(log_of_moderate(plan.product.jump_level / contract.spot));
  const double chance = 2 * normal_cdf((drift - distance) / deviation);
  return discount_of(contract) * plan.product.jump * lesser(2 / paths, chance);
}

double in_quadrature(double a, double b) { return sqrt(a * a + b * b); }

}  // namespace

bool is_too_rare(double normal, double paths) {
  return normal > 2 && paths * normal_cdf(-normal) < enough_paths;
}

bool supports_estimate(const Method& method, const u64* tally) {
  const PathTally layout = tally_layout(method);
  if (layout.replicates == 1) return tally[PathTally::paths] >= u64{2} * method.twins();
  int replicates = 0;
  for (u32 replicate = 0; replicate < layout.replicates; ++replicate)
    replicates += tally[layout.replicate_count(replicate)] > 0 ? 1 : 0;
  return replicates >= 2;
}

Estimate path_estimate(const Plan& plan, const Method& method, const PathOption& option, const u64* tally) {
  const Sums sums(method, option, tally);
  const int outputs = tally_layout(method).outputs;
  const auto paths = static_cast<double>(tally[PathTally::paths]);
  const double simulated_paid = static_cast<double>(tally[PathTally::paid]) / PathTally::paid_scale;
  const double paid = plan.by_parity ? paths - simulated_paid : simulated_paid;

  const double slope =
      method.control && !plan.is_certain() ? control_slope(plan, sums, outputs, paid, paths) : 0;
  Estimate estimate{.price = sums.measure(price_output, slope),
                    .few_paid = paid < enough_paths && !plan.is_certain(),
                    .heavy_tail = !plan.product.is_bounded && !plan.by_parity && !plan.product.is_settled &&
                                  is_too_rare(2 * plan.model.tail_deviation, paths),
                    .step_bias = plan.has_step_bias};
  if (slope != 0) estimate.price.value += slope * plan.control_mean();
  const double allowance = jump_allowance(plan, paths);
  estimate.price.std_error = plan.is_certain() ? 0 : in_quadrature(estimate.price.std_error, allowance);
  return estimate;
}

std::vector<Measured> path_greeks(const Plan& plan, const Method& method, const PathOption& option,
                                  const u64* tally) {
  const Sums sums(method, option, tally);
  const double allowance = jump_allowance(plan, static_cast<double>(tally[PathTally::paths]));
  std::vector<Measured> greeks;
  for (int greek = delta_output; greek < most_outputs; ++greek) {
    const Measured weighted = sums.measure(greek, 0);
    const GreekScale scale = greek_scale(plan, greek);
    const double rounding = 1e-14 * sqrt(sums.mean_square(price_output));
    const double error =
        in_quadrature(in_quadrature(weighted.std_error, rounding + allowance), scale.bias * weighted.value);
    greeks.push_back({weighted.value * scale.factor, error * std::fabs(scale.factor)});
  }
  return greeks;
}

}  // namespace furrow::jobs::price
