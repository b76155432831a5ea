#include "price/estimate.hpp"

namespace furrow::jobs::price {
namespace {

double squared(double x) { return x * x; }

/// Whether too few paths are expected where most of a lognormal payoff's variance lies.
bool is_too_rare(double deviation, double samples) {
  return deviation > 1 && samples * normal_cdf(-2 * deviation) < 2 * enough_paths;
}

struct Mean {
  double value;
  double variance;
};

/// One set of paths.
class Sums {
 public:
  Sums(const Method& method, const Reading& reading, const u64* tally)
      : layout_(method.layout()),
        reading_(reading),
        tally_(tally),
        samples_(static_cast<double>(tally[TallyLayout::paths]) / method.twins()) {}

  [[nodiscard]] double samples() const { return samples_; }
  [[nodiscard]] double mean(int series) const {
    return reading_.sum.value(tally_ + TallyLayout::sum(series)) / samples_;
  }
  [[nodiscard]] double mean_square(int series) const {
    return reading_.sum_of_squares.value(tally_ + TallyLayout::squares(series)) / samples_;
  }
  [[nodiscard]] double variance(int series) const {
    return greater(0.0, mean_square(series) - (1 + reading_.pair_repulsion) * squared(mean(series)));
  }
  /// As many equal events as would give these moments.
  [[nodiscard]] double events(int series) const {
    return samples_ * squared(mean(series)) / greater(mean_square(series), 1e-300);
  }

  /// The control's weight, or 0 where the paths cannot show what it leaves unexplained.
  [[nodiscard]] double control_slope() const {
    if (!reading_.has_control || is_too_rare(reading_.control_tail_deviation, samples_) ||
        samples_ < 4 * enough_paths || (reading_.is_one_signed && events(price_series) < enough_paths) ||
        variance(control_series) <= 1e3 * variance_resolution * mean_square(control_series))
      return 0;
    const double slope = covariance() / variance(control_series);
    return variance(price_series) - slope * covariance() >
                   1e3 * variance_resolution * mean_square(price_series)
               ? slope
               : 0;
  }

  /// Of a series less `slope` times the control.
  [[nodiscard]] Mean measure(int series, double slope) const {
    const double value = mean(series) - (slope == 0 ? 0 : slope * mean(control_series));
    const double explained = slope == 0 ? 0 : slope * (2 * covariance() - slope * variance(control_series));
    const double left =
        greater(0.0, variance(series) - explained) + variance_resolution * mean_square(series);
    if (layout_.replicates == 1) return {value, left / greater(samples_ - (slope == 0 ? 1 : 2), 1.0)};

    double squares = 0;
    double replicates = 0;
    for (u32 replicate = 0; replicate < layout_.replicates; ++replicate) {
      const auto count = static_cast<double>(tally_[layout_.replicate_count(replicate)]);
      if (count == 0) continue;
      const auto sum = [&](int which) {
        return reading_.sum.value(tally_ + layout_.replicate_sum(replicate, which));
      };
      squares += squared((sum(series) - (slope == 0 ? 0 : slope * sum(control_series))) / count - value);
      ++replicates;
    }
    // Where every replicate has as many points past a jump, they agree, and are all off by a point or two.
    return {value, squares / greater(replicates - 1, 1.0) / replicates +
                       left / squared(samples_) * (series == price_series ? 1 : squared(unmet_paths))};
  }

 private:
  [[nodiscard]] double covariance() const {
    return reading_.sum_of_squares.value(tally_ + TallyLayout::products) / samples_ -
           mean(price_series) * mean(control_series);
  }

  TallyLayout layout_;
  const Reading& reading_;
  const u64* tally_;
  double samples_;
};

double sure_part(const Terms& terms, const Sure& sure, int series) {
  const double assets = sure.assets == 0 ? 0 : sure.assets * asset_of(terms);
  const double cash = sure.cash == 0 ? 0 : sure.cash * discount_of(terms);
  switch (series) {
    case price_series:
      return assets + cash + sure.cash_today;
    case delta_series:
      return assets;
    case theta_series:
      return -terms.dividend * assets - terms.rate * cash;
    case rho_series:
      return -terms.maturity * cash;
    default:
      return 0;
  }
}

/// A series' figure, with every error that is known of.
Measured figure_of(const Terms& terms, const Method& method, const Reading& reading, const u64* tally,
                   int series) {
  const Sums sums(method, reading, tally);
  const double slope = series == price_series ? sums.control_slope() : 0;
  auto [mean, variance] = sums.measure(series, slope);

  if (const Sums check(method, reading, tally + method.layout().words());
      reading.bias_per_gap != 0 && check.samples() > 0) {
    const Mean checked = check.measure(series, slope);
    variance += squared_bias(mean - checked.value, variance + checked.variance, reading.bias_per_gap,
                             reading.has_fine_check);
  }
  if (!reading.is_certain && reading.unseen == 0) {
    // What gamma has not met, vega and theta have not either, however many paths give them another part.
    const bool misses_kink = (series == vega_series || series == theta_series) &&
                             reading.factors[gamma_series] != 0 && sums.events(gamma_series) < enough_paths;
    const bool is_rare = misses_kink || ((series != price_series || reading.is_one_signed) &&
                                         sums.events(series) < enough_paths);
    const double unmet = unmet_paths / sums.samples();
    variance += squared(is_rare ? reading.path_sizes[series] * unmet
                                : reading.jumps[series] * lesser(unmet, reading.jump_chance));
    variance += squared(reading.resolution * reading.path_sizes[series] / reading.path_sizes[price_series]);
  }
  variance += squared((quick::accuracy + reading.bias) * mean);

  const double factor = reading.factors[series];
  const double sure = sure_part(terms, reading.sure, series);
  const double rounding = reading.sure.assets == 0 && reading.sure.cash == 0
                              ? 0
                              : 4e-15 * (std::fabs(sure_part(terms, {reading.sure.assets}, series)) +
                                         std::fabs(sure_part(terms, {0, reading.sure.cash}, series)));
  // Squares of a rare payoff's figures may leave a double's range.
  const double sampled = std::fabs(factor) * sqrt(variance);
  const double fixed =
      rounding + reading.unseen * reading.path_sizes[series] / reading.path_sizes[price_series];
  return {sure + factor * mean, sampled + fixed};
}

}  // namespace

bool supports_estimate(const Method& method, const u64* tally) {
  const TallyLayout layout = method.layout();
  if (layout.replicates == 1) return tally[TallyLayout::paths] >= u64{2} * method.twins();
  int replicates = 0;
  for (u32 replicate = 0; replicate < layout.replicates; ++replicate)
    replicates += tally[layout.replicate_count(replicate)] > 0 ? 1 : 0;
  return replicates >= 2;
}

Estimate estimate_of(const Terms& terms, const Method& method, const Reading& reading, const u64* tally) {
  const Sums sums(method, reading, tally);
  Estimate estimate{.price = figure_of(terms, method, reading, tally, price_series),
                    .heavy_tail = is_too_rare(reading.tail_deviation, sums.samples())};
  if (reading.is_certain) {
    estimate.price.std_error = 0;
  } else if (reading.is_one_signed && reading.unseen == 0 && sums.events(price_series) < enough_paths) {
    estimate.few_paid = estimate.price.std_error > 0.01 * std::fabs(estimate.price.value);
  }
  return estimate;
}

std::vector<Measured> greeks_of(const Terms& terms, const Method& method, const Reading& reading,
                                const u64* tally) {
  const Sums sums(method, reading, tally);
  const auto is_vast = [&](int series) {
    return reading.factors[series] != 0 && sums.mean_square(series) > squared(reading.vast);
  };
  const bool is_at_kink = reading.is_certain && (is_vast(delta_series) || is_vast(gamma_series));
  std::vector<Measured> greeks;
  for (int series = delta_series; series < all_series; ++series) {
    const bool is_by_spot = series == delta_series || series == gamma_series;
    if (terms.maturity == 0 && !is_by_spot) {
      // No time is left to pass, and neither the vol nor the rate can count.
      greeks.push_back(series == theta_series ? Measured{NAN, NAN} : Measured{0, 0});
    } else if (is_at_kink || is_vast(series)) {
      greeks.push_back({NAN, NAN});
    } else {
      const Measured figure = figure_of(terms, method, reading, tally, series);
      const double unit = series == gamma_series   ? terms.spot * terms.spot
                          : is_by_spot             ? terms.spot
                          : series == theta_series ? -1
                                                   : 1;
      greeks.push_back({figure.value / unit + 0.0, figure.std_error / std::fabs(unit)});
    }
  }
  return greeks;
}

}  // namespace furrow::jobs::price
