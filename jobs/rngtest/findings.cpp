#include "rngtest/findings.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "rngtest/order.hpp"
#include "rngtest/statistics.hpp"

namespace furrow::jobs::rngtest {
namespace {

using Counts = std::span<const u64>;
using P = std::optional<double>;

double total_of(Counts counts) {
  return static_cast<double>(std::accumulate(counts.begin(), counts.end(), u64{0}));
}

P two_sided(std::optional<Tails> tails) { return tails ? P(tails->two_sided()) : P(); }

P evenness(Counts counts) {
  return two_sided(
      chi_square_test(counts, std::vector<double>(counts.size(), 1 / static_cast<double>(counts.size()))));
}

/// The p-value of the least of several, however they depend on each other.
P least_of(const std::vector<P>& p_values) {
  double least = 1;
  double count = 0;
  for (const P& p : p_values) {
    least = lesser(least, p.value_or(1));
    count += p ? 1 : 0;
  }
  return count == 0 ? P() : P(lesser(1.0, least * count));
}

/// Where one cell takes most samples, the few outside it give chi-square so few values that many tests
/// together would fail on its steps.
bool is_too_coarse(const Suite& suite, const std::vector<double>& chances) {
  constexpr double samples_per_test = 4;
  const double outside = 1 - *std::max_element(chances.begin(), chances.end());
  return outside < 0.5 &&
         outside * static_cast<double>(suite.size) < samples_per_test * static_cast<double>(suite.tests());
}

/// Chi-square for each first-level test, Anderson-Darling for each set of them, and the sets combined.
/// Quasi-random points are meant to be too even, so only a high chi-square counts against them.
P two_levels(const Suite& suite, const Case& tested, const u64* tally, const std::vector<double>& chances,
             u32 inner_cells) {
  const std::vector<double> coarse_chances = coarsened<double>(chances, inner_cells);
  if (is_too_coarse(suite, coarse_chances)) return {};
  std::vector<double> p_values;
  for (u64 set = 0; set < suite.second_level_tests; ++set) {
    std::vector<Tails> first_level;
    for (u64 test = 0; test < suite.first_level_tests; ++test) {
      const Counts counts(tally + (set * suite.first_level_tests + test) * Histogram::cells,
                          Histogram::cells);
      if (total_of(counts) < static_cast<double>(suite.size)) continue;
      if (const auto tails = chi_square_test(coarsened(counts, inner_cells), coarse_chances))
        first_level.push_back(*tails);
    }
    if (tested.is_quasi()) {
      for (const Tails tails : first_level) p_values.push_back(tails.upper);
    } else if (!first_level.empty()) {
      p_values.push_back(anderson_darling_p(anderson_darling(first_level), first_level.size()));
    }
  }
  return p_values.empty() ? P() : P(combined_p(p_values));
}

/// The counts beyond 3, 4, 5 and 6 deviations, and of values that cannot occur. A quasi-random dimension
/// promises a count to within a point or two, and starts with the most extreme one.
P tails(const Suite& suite, const Case& tested, Counts counts, const std::vector<double>& chances) {
  const double total = total_of(counts);
  if (total == 0) return {};
  const double slack = tested.is_quasi() ? 2 * static_cast<double>(suite.first_level_tests) : 0;
  std::vector<P> p_values;
  for (const u32 inner_cells_in_tail : {250U, 167U, 83U, 0U}) {
    double seen = 0;
    double chance = 0;
    for (u32 cell = 0; cell < Histogram::cells; ++cell) {
      if (chances[cell] == 0 && counts[cell] > 0 && cell != Histogram::cells - 1) return 0.0;
      if (lesser(cell, Histogram::cells - 1 - cell) > inner_cells_in_tail) continue;
      seen += static_cast<double>(counts[cell]);
      chance += chances[cell];
    }
    const double mean = total * chance;
    p_values.emplace_back(
        poisson_tails(std::clamp(std::floor(mean), seen - slack, seen + slack), mean).two_sided());
  }
  return least_of(p_values);
}

/// Whether each of the 32 bits is set half the time.
P bits(Counts bytes) {
  const double words = total_of(bytes) / 4;
  std::vector<P> p_values;
  for (u32 bit = 0; bit < 32 && words > 0; ++bit) {
    double set = 0;
    for (u32 value = 0; value < 256; ++value)
      set += static_cast<double>((value >> bit % 8 & 1) * bytes[bit / 8 * 256 + value]);
    p_values.emplace_back(2 * normal_below(-std::fabs(2 * set - words) / sqrt(words)));
  }
  return least_of(p_values);
}

P gaps(Counts counts) {
  std::vector<double> chances;
  double longer = 1;
  while (chances.size() + 1 < counts.size()) {
    chances.push_back(longer * SortGaps::chance);
    longer -= chances.back();
  }
  chances.push_back(longer);
  return two_sided(chi_square_test(counts, chances));
}

P birthday_spacings(Counts counts) {
  if (counts[0] == 0) return {};
  return poisson_tails(static_cast<double>(counts[1]),
                       total_of(counts) / Birthdays::party * Birthdays::mean_repeats)
      .two_sided();
}

P lanes(Counts counts) {
  std::vector<P> p_values;
  for (std::size_t lag = 0; lag < SortLags::lags; ++lag)
    p_values.push_back(evenness(counts.subspan(lag * SortLags::cells_per_lag, SortLags::cells_per_lag)));
  return least_of(p_values);
}

P repeats(Counts counts) {
  if (total_of(counts) == 0) return {};
  return poisson_tails(static_cast<double>(counts[1]), total_of(counts) * SortRepeats::chance).upper;
}

}  // namespace

std::vector<u64> pooled_counts(const Suite& suite, const u64* tally) {
  std::vector<u64> pooled(Histogram::cells);
  for (u64 word = 0; word < suite.tests() * Histogram::cells; ++word)
    pooled[word % Histogram::cells] += tally[word];
  return pooled;
}

bool is_counted(const Suite& suite, const Case& tested, const u64* tally) {
  const u64 words = tested.tests_order() ? SortBytes::cells : suite.tests() * Histogram::cells;
  const u64 counts_per_sample = tested.tests_order() ? sizeof(u32) : 1;
  return std::accumulate(tally, tally + words, u64{0}) == counts_per_sample * suite.size * suite.tests();
}

std::vector<Finding> findings_of(const Suite& suite, const Case& tested, const u64* tally) {
  std::vector<Finding> findings;
  const auto note = [&](const std::string& test, P p) {
    if (p) findings.push_back({&tested, test, *p});
  };
  if (tested.tests_order()) {
    note("bits", bits({tally + OrderTally::bytes, SortBytes::cells}));
    note("serial-pairs", evenness({tally + OrderTally::pairs, SortPairs::cells}));
    note("serial-triples", evenness({tally + OrderTally::triples, SortTriples::cells}));
    note("gaps", gaps({tally + OrderTally::gaps, SortGaps::cells}));
    note("birthday-spacings", birthday_spacings({tally + OrderTally::spacings, SortSpacings::cells}));
    note("lanes", lanes({tally + OrderTally::lags, SortLags::cells}));
    note("repeats", repeats({tally + OrderTally::repeats, SortRepeats::cells}));
    note("seeds", evenness({tally + OrderTally::seeds, SortPairs::cells}));
    note("options", evenness({tally + OrderTally::options, SortPairs::cells}));
    return findings;
  }

  const std::vector<double> chances = tested.distribution.chances();
  const std::vector<u64> pooled = pooled_counts(suite, tally);
  for (const u32 cells : {1000U, 100U, 25U})
    note("chi-square-" + std::to_string(cells), two_levels(suite, tested, tally, chances, cells));
  // Quasi-random dimensions share their values, so their sum is no sample.
  for (const u32 cells : {1000U, 25U}) {
    if (!tested.is_quasi())
      note("pooled-" + std::to_string(cells),
           two_sided(chi_square_test(coarsened<u64>(pooled, cells), coarsened<double>(chances, cells))));
  }
  note("tails", tails(suite, tested, pooled, chances));
  return findings;
}

}  // namespace furrow::jobs::rngtest
