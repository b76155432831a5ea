// Roughly how large a row's index is, and how far it moves. This serves its planning alone.
#pragma once

#include "price/assets/matrix.hpp"
#include "price/contract.hpp"

namespace furrow::jobs::price::multi {

Index index_of(const Contract& contract);
Matrix correlations_of(const Setting& setting);

class IndexSpread {
 public:
  /// The contract must outlive it.
  explicit IndexSpread(const Contract& contract);

  [[nodiscard]] const ModelTraits& traits(std::size_t asset) const { return traits_[asset]; }
  /// The largest of the assets' traits.
  [[nodiscard]] double most(double ModelTraits::*trait) const;

  /// The index today, but for a sum with no term taken off.
  [[nodiscard]] double size() const { return size_; }
  /// How fast the level changes with an asset's logarithm today, if that asset sets it.
  [[nodiscard]] double pull(std::size_t asset) const { return pulls_[asset]; }
  /// Over the row's life.
  [[nodiscard]] double vol(std::size_t asset) const { return vol_between(asset, 0, contract_.maturity); }

  /// Of the level between two times. If one asset sets it, the least that any has, other than 0.
  [[nodiscard]] double deviation(double from, double to) const;
  /// Of the index in money, over the row's life. It is never 0.
  [[nodiscard]] double usual_move() const;

 private:
  [[nodiscard]] double vol_between(std::size_t asset, double from, double to) const;

  const Contract& contract_;
  Index index_;
  Matrix correlations_;
  std::vector<ModelTraits> traits_;
  std::vector<double> pulls_;
  double size_ = 0;
};

/// The index of these prices, and how fast it changes with each.
struct IndexToday {
  double amount;
  std::vector<double> slopes;
};
IndexToday index_today(const Contract& contract, const std::vector<double>& prices);

}  // namespace furrow::jobs::price::multi
