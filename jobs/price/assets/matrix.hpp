// The little linear algebra that rows on several assets need, with the same bits on every machine.
#pragma once

#include <vector>

namespace furrow::jobs::price::multi {

class Matrix {
 public:
  explicit Matrix(std::size_t size) : size_(size), cells_(size * size) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Row after row.
  [[nodiscard]] const std::vector<double>& cells() const { return cells_; }
  double& operator()(std::size_t row, std::size_t column) { return cells_[row * size_ + column]; }
  double operator()(std::size_t row, std::size_t column) const { return cells_[row * size_ + column]; }

  /// Cholesky's, of one that is positive semi-definite but for rounding. Where the earlier rows explain all
  /// of a row, its column is 0.
  [[nodiscard]] Matrix lower_root() const;

  // These are of a lower root.

  [[nodiscard]] bool is_singular() const;
  [[nodiscard]] Matrix lower_inverse() const;

  /// Its transpose times itself.
  [[nodiscard]] Matrix gram() const;

 private:
  std::size_t size_;
  std::vector<double> cells_;
};

}  // namespace furrow::jobs::price::multi
