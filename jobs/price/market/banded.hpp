// Least squares in which each term has only a few neighbouring unknowns.
#pragma once

#include <array>
#include <vector>

namespace furrow::jobs::price {

template <std::size_t Width>
class BandedSquares {
 public:
  explicit BandedSquares(std::size_t unknowns) : bands_(unknowns + Width), right_(unknowns + Width) {}

  /// Adds weight × (residual + Σ factors[i] × unknown[first + i])². Factors past the last unknown must be 0.
  template <std::size_t Count>
  void add(double weight, double residual, std::size_t first, const std::array<double, Count>& factors) {
    static_assert(Count <= Width);
    for (std::size_t i = 0; i < Count; ++i) {
      const double weighted = weight * factors[i];
      right_[first + i] -= weighted * residual;
      for (std::size_t j = i; j < Count; ++j) bands_[first + i][j - i] += weighted * factors[j];
    }
  }

  /// The unknowns at which the sum is least.
  [[nodiscard]] std::vector<double> solve() && {
    const std::size_t unknowns = right_.size() - Width;
    for (std::size_t row = 0; row < unknowns; ++row) {
      auto& band = bands_[row];
      const double inverse = 1 / band[0];
      for (std::size_t i = 1; i < Width; ++i) {
        const double share = band[i] * inverse;
        right_[row + i] -= share * right_[row];
        for (std::size_t j = i; j < Width; ++j) bands_[row + i][j - i] -= share * band[j];
        band[i] = share;
      }
      right_[row] *= inverse;
    }
    for (std::size_t row = unknowns; row-- > 0;) {
      for (std::size_t i = Width - 1; i > 0; --i) right_[row] -= bands_[row][i] * right_[row + i];
    }
    right_.resize(unknowns);
    return std::move(right_);
  }

 private:
  std::vector<std::array<double, Width>> bands_;  ///< The normal equations, from the diagonal rightwards.
  std::vector<double> right_;
};

}  // namespace furrow::jobs::price
