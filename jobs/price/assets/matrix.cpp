#include "price/assets/matrix.hpp"

#include <algorithm>
#include <cmath>

namespace furrow::jobs::price::multi {

Matrix Matrix::lower_root() const {
  constexpr double least_share = 1e-10;
  Matrix root(size_);
  for (std::size_t row = 0; row < size_; ++row) {
    double left = (*this)(row, row);
    for (std::size_t column = 0; column < row; ++column) {
      if (root(column, column) == 0) continue;
      double rest = (*this)(row, column);
      for (std::size_t earlier = 0; earlier < column; ++earlier)
        rest -= root(row, earlier) * root(column, earlier);
      const double most = std::sqrt(std::max(left, 0.0));
      root(row, column) = std::clamp(rest / root(column, column), -most, most);
      left -= root(row, column) * root(row, column);
    }
    root(row, row) = left > least_share * (*this)(row, row) ? std::sqrt(left) : 0;
  }
  return root;
}

bool Matrix::is_singular() const {
  for (std::size_t row = 0; row < size_; ++row) {
    if ((*this)(row, row) == 0) return true;
  }
  return false;
}

Matrix Matrix::lower_inverse() const {
  Matrix inverse(size_);
  for (std::size_t row = 0; row < size_; ++row) {
    for (std::size_t column = 0; column <= row && (*this)(row, row) != 0; ++column) {
      double rest = row == column ? 1 : 0;
      for (std::size_t between = column; between < row; ++between)
        rest -= (*this)(row, between) * inverse(between, column);
      inverse(row, column) = rest / (*this)(row, row);
    }
  }
  return inverse;
}

Matrix Matrix::gram() const {
  Matrix product(size_);
  for (std::size_t row = 0; row < size_; ++row) {
    for (std::size_t first = 0; first < size_; ++first) {
      for (std::size_t second = 0; second < size_; ++second)
        product(first, second) += (*this)(row, first) * (*this)(row, second);
    }
  }
  return product;
}

}  // namespace furrow::jobs::price::multi
