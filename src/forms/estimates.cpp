#include "forms/estimates.hpp"

#include <boost/multiprecision/cpp_bin_float.hpp>

#include "furrow/kernels/tallies.hpp"

namespace furrow::forms {
namespace {

using detail::CollectorPlan;
using detail::ExactSum;
using detail::limb_bits;
using detail::MeanTally;
using Wide = boost::multiprecision::cpp_bin_float_50;

/// Of signed limbs that lie `stride` words apart.
Wide sum_of_limbs(const u64* first, u64 limbs, u64 stride, int lowest_exponent) {
  Wide sum = 0;
  for (u64 limb = limbs; limb-- > 0;) {
    if (const auto amount = static_cast<i64>(first[limb * stride]); amount != 0)
      sum += ldexp(Wide(amount), lowest_exponent + static_cast<int>(limb) * limb_bits);
  }
  return sum;
}

/// The sums are of the samples less `pivot`.
Estimate estimate_from(const Wide& sum, const Wide& squares, u64 count, double pivot) {
  if (count < 2) return {};
  const Wide gap = sum / count;
  const Wide variance = squares / count - gap * gap;
  return {static_cast<double>(gap + pivot),
          variance > 0 ? static_cast<double>(boost::multiprecision::sqrt(variance / (count - 1))) : 0.0};
}

template <class Tally>
Estimate bin_estimate(const u64* bin, u64 bins, u64 samples) {
  using Sums = typename Tally::Sums;
  using Squares = typename Tally::Squares;
  const Wide sum =
      *bin + sum_of_limbs(bin + Tally::first_sum * bins, Sums::limbs, bins, Sums::lowest_exponent);
  const Wide squares =
      *bin + sum_of_limbs(bin + Tally::first_square * bins, Squares::limbs, bins, Squares::lowest_exponent);
  Estimate estimate = estimate_from(sum, squares, samples, 0);
  // Weights so small have lost their digits, and the error covers that.
  const double lost = std::ldexp(1, Squares::lowest_exponent / 2);
  if (Squares::lowest_exponent < 0 && samples >= 2 && squares > 0 && squares / samples < 1e4 * lost * lost)
    estimate.std_error = std::get<double>(estimate.std_error) + lost;
  return estimate;
}

template <bool Weighted>
class QuantileReader {
 public:
  QuantileReader(const u64* words, u32 octaves)
      : words_(words), octaves_(octaves), sharers_(Tally::limbs * octaves) {
    for (u32 row = 0; row < Tally::rows; ++row) {
      if (words[row] != 0 && Tally::has_bins(row)) ++sharers_[place_of(row)];
    }
  }

  std::vector<QuantileBin> read() && {
    for (u32 exponent = Tally::exponents - 1; exponent > 0; --exponent)
      read_octave(Tally::exponents + exponent);
    add(0, true, [&](u32 first_row) { return words_[first_row] + words_[first_row + Tally::exponents]; });
    for (u32 exponent = 1; exponent < Tally::exponents; ++exponent) read_octave(exponent);
    return std::move(bins_);
  }

 private:
  using Tally = detail::QuantileTally<Weighted>;

  [[nodiscard]] u32 place_of(u32 row) const {
    return row / Tally::all_octaves * octaves_ + Tally::slot_of(row, octaves_);
  }

  /// amount_in(the first row of a limb) gives that limb of its weight.
  template <class AmountIn>
  void add(double value, bool is_exact, const AmountIn& amount_in) {
    double weight = 0;
    for (u32 limb = 0; limb < Tally::limbs; ++limb) {
      weight +=
          std::ldexp(static_cast<double>(amount_in(limb * Tally::all_octaves)),
                     Weighted ? Tally::Weights::lowest_exponent + static_cast<int>(limb) * limb_bits : 0);
    }
    if (weight > 0) bins_.push_back({value, weight, is_exact});
  }

  void read_octave(u32 octave) {
    bool is_empty = true;
    bool is_shared = false;
    for (u32 row = octave; row < Tally::rows; row += Tally::all_octaves) {
      is_empty = is_empty && words_[row] == 0;
      is_shared = is_shared || (words_[row] != 0 && Tally::has_bins(row) && sharers_[place_of(row)] > 1);
    }
    if (is_empty) return;
    if (is_shared || !Tally::has_bins(octave))
      return add(Tally::value_of(octave * Tally::bins), !is_shared,
                 [&](u32 first_row) { return words_[first_row + octave]; });
    for (u32 step = 0; step < Tally::bins; ++step) {
      const u32 bin = octave < Tally::exponents ? step : Tally::bins - 1 - step;
      add(Tally::value_of(octave * Tally::bins + bin), true, [&](u32 first_row) {
        const u32 row = first_row + octave;
        return words_[row] == 0 ? 0 : words_[Tally::first_bin(row, octaves_) + bin];
      });
    }
  }

  const u64* words_;
  u32 octaves_;
  std::vector<u32> sharers_;  // The rows that use each slot.
  std::vector<QuantileBin> bins_;
};

double weight_of(const std::vector<QuantileBin>& bins) {
  double total = 0;
  for (const QuantileBin& bin : bins) total += bin.weight;
  return total;
}

}  // namespace

u64 Means::words() const { return copies * MeanTally::copy_words(values); }

u64 Means::samples(const u64* tally) const {
  u64 count = 0;
  for (u64 copy = 0; copy < copies; ++copy)
    count += tally[copy * MeanTally::copy_words(values) + MeanTally::samples];
  return count;
}

Estimate Means::estimate(const u64* tally, u64 value, double pivot) const {
  const auto sum_at = [&](u64 word) {
    // Copies are added first, as integers, so that the result does not depend on their number.
    Wide sum = 0;
    for (u64 limb = ExactSum::words; limb-- > 0;) {
      boost::multiprecision::int128_t amount = 0;
      for (u64 copy = 0; copy < copies; ++copy)
        amount += static_cast<i64>(tally[copy * MeanTally::copy_words(values) + word + limb]);
      if (amount != 0)
        sum += ldexp(Wide(amount), ExactSum::lowest_exponent + static_cast<int>(limb) * limb_bits);
    }
    return sum;
  };
  const u64 count = samples(tally);
  if (count < 2) return {};
  const Wide sum = sum_at(MeanTally::sum(value));
  const Wide squares = sum_at(MeanTally::squares(value));
  Estimate estimate = estimate_from(sum, squares, count, pivot);
  // The samples differ by so little that their squares have lost their digits, so the error is unknown.
  if (sum != 0 && (squares - sum * sum / count) / count < 1e-310) estimate.std_error = {};
  return estimate;
}

std::vector<HistogramBin> histogram_of(const u64* tally, const CollectorPlan& plan, bool is_weighted,
                                       u64 samples) {
  const auto edge = [&](u64 bin) {
    return static_cast<double>((Wide(plan.low) * (plan.bins - bin) + Wide(plan.high) * bin) / plan.bins);
  };
  const auto estimate =
      is_weighted ? bin_estimate<detail::HistogramTally<true>> : bin_estimate<detail::HistogramTally<false>>;
  std::vector<HistogramBin> bins;
  for (u64 bin = 0; bin < plan.bins; ++bin) {
    bins.push_back({bin == 0 ? plan.low : bins.back().high, edge(bin + 1),
                    estimate(tally + plan.first_word + bin, plan.bins, samples)});
  }
  return bins;
}

std::vector<QuantileBin> quantiles_of(const u64* tally, const CollectorPlan& plan, bool is_weighted,
                                      u64 samples) {
  const u64* words = tally + plan.first_word;
  if (!is_weighted) return QuantileReader<false>(words, plan.octaves).read();
  std::vector<QuantileBin> bins = QuantileReader<true>(words, plan.octaves).read();
  // Weights that fill only the lowest limb have lost their digits.
  constexpr int least_exponent = detail::QuantileTally<true>::Weights::lowest_exponent + limb_bits;
  if (weight_of(bins) < std::ldexp(static_cast<double>(samples), least_exponent)) {
    for (QuantileBin& bin : bins) bin.is_exact = false;
  }
  return bins;
}

const QuantileBin& quantile_in(const std::vector<QuantileBin>& bins, double share) {
  const double total = weight_of(bins);
  double sum = 0;
  for (const QuantileBin& bin : bins) {
    if ((sum += bin.weight) >= share * total) return bin;
  }
  return bins.back();
}

}  // namespace furrow::forms
