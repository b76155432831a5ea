// What all the rows of a priced book show together, for its report.
#pragma once

#include <array>
#include <map>

#include "price/pricer.hpp"

namespace furrow::jobs::price {

/// How many errors the price lies above its closed form. Nothing where there is no error bar to measure by.
std::optional<double> distance_of(const Estimate& estimate, std::optional<double> closed_form);

/// The few rows with the highest scores. Of equals, the first in the book.
class Highest {
 public:
  struct Entry {
    double score;
    u64 row;
  };

  /// In the order of the book.
  void add(double score, u64 row);
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

struct Overview {
  /// Distances are counted in bins from -widest to widest. The outer two also take all that is beyond.
  static constexpr int widest = 5;
  static constexpr int bins_in_error = 4;

  struct Work {
    double rows = 0;
    double paths = 0;
    double steps = 0;
  };

  std::map<std::pair<std::size_t, std::size_t>, Work> work;  ///< By product and model.
  std::array<double, 2 * widest * bins_in_error> distances{};
  Highest furthest;
  Highest largest_errors;
  Highest largest_relative_errors;
  double priced = 0;          ///< By paths.
  double path_variances = 0;  ///< The sum over the priced rows.
  double most_paths = 1;
};

/// Made on all cores.
Overview overview_of(const Pricer& pricer, const Totals& totals);

}  // namespace furrow::jobs::price
