#include "price/assets/policy.hpp"

#include "price/assets/matrix.hpp"

namespace furrow::jobs::price::multi {
namespace {

constexpr std::size_t basis_size = ExercisePlan::functions;
using Coefficients = std::array<double, basis_size>;

/// Least squares, drawn a little towards `prior`. That decides what the paths leave open: functions that
/// repeat each other, and places that no path came to.
Coefficients fitted(const u64* sums, const Coefficients& prior) {
  const auto next = [&] { return static_cast<double>(static_cast<i64>(*sums++)) / ExercisePlan::resolution; };
  Matrix products(basis_size);
  Coefficients right{};
  for (std::size_t first = 0; first < basis_size; ++first) {
    for (std::size_t second = first; second < basis_size; ++second)
      products(first, second) = products(second, first) = next();
    right.at(first) = next();
  }
  const double pull = 0.02 + 1e-7 * products(0, 0);
  for (std::size_t place = 0; place < basis_size; ++place) {
    products(place, place) += pull;
    right.at(place) += pull * prior.at(place);
  }
  // The root's equations forwards, and then its transpose's backwards.
  const Matrix root = products.lower_root();
  const auto divided = [&](std::size_t row) {
    return root(row, row) == 0 ? 0 : right.at(row) / root(row, row);
  };
  for (std::size_t row = 0; row < basis_size; ++row) {
    for (std::size_t column = 0; column < row; ++column)
      right.at(row) -= root(row, column) * right.at(column);
    right.at(row) = divided(row);
  }
  for (std::size_t row = basis_size; row-- > 0;) {
    right.at(row) = divided(row);
    for (std::size_t column = 0; column < row; ++column)
      right.at(column) -= root(row, column) * right.at(row);
  }
  return right;
}

}  // namespace

std::vector<double> policy_of(const AssetRow& row, std::span<const Period> periods,
                              std::span<const u32> knots, const u64* equations) {
  std::vector<double> policy(row.exercise.dates * basis_size);
  Coefficients later{};
  u32 later_date = row.exercise.dates;
  const auto fill = [&](u32 first_date, const Coefficients& first) {
    for (u32 date = first_date; date < later_date; ++date) {
      const double share = static_cast<double>(date - first_date) / (later_date - first_date);
      for (std::size_t place = 0; place < basis_size; ++place)
        policy[date * basis_size + place] = first.at(place) + share * (later.at(place) - first.at(place));
    }
    later = first;
    later_date = first_date;
  };
  for (const u32 knot : knots) {
    fill(periods[knot].date, fitted(equations, later));
    equations += ExercisePlan::knot_words;
  }
  fill(0, later);
  return policy;
}

}  // namespace furrow::jobs::price::multi
