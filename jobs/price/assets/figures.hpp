// From a case's tally to its price, its Greeks and their errors.
#pragma once

#include "price/assets/plan.hpp"

namespace furrow::jobs::price::multi {

/// As the price's sums are kept: with no control, and apart from the Greeks'.
Method price_method(Method method);

class Figures {
 public:
  /// `method` is a price_method. It keeps references to all.
  Figures(const Case& own, const Method& method, const AssetRow& row, const RowNotes& notes, const u64* tally)
      : contract_(*own.contract), method_(method), row_(row), notes_(notes), tally_(tally) {}

  [[nodiscard]] std::optional<Estimate> estimate() const;
  /// With early exercise, the lower bound.
  [[nodiscard]] std::optional<Estimate> of_paths() const;
  /// How far the upper bound lies above the lower. Nothing while its paths are not all in.
  [[nodiscard]] std::optional<double> gap() const;
  [[nodiscard]] Greeks greeks() const;

 private:
  /// What an American pays today, with the slopes by the spots.
  [[nodiscard]] IndexToday exercise_today() const;
  [[nodiscard]] Measured measured(u32 series, double path_size, double bias) const;

  const Contract& contract_;
  const Method& method_;
  const AssetRow& row_;
  const RowNotes& notes_;
  const u64* tally_;
};

}  // namespace furrow::jobs::price::multi
