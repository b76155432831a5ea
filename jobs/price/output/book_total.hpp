// The sum of a figure over a book's rows.
#pragma once

#include "price/pricer.hpp"

namespace furrow::jobs::price {

/// Rows draw their own paths, so their sampling errors add as squares. Those of grids and of exercise
/// policies may all lean one way, so they add as they are.
class BookTotal {
 public:
  void add(const Measured& figure, std::string_view method_name) {
    value_ += figure.value;
    if (method_name == "paths") {
      variance_ += figure.std_error * figure.std_error;
    } else {
      leaning_ += figure.std_error;
    }
  }

  void add(const BookTotal& other) {
    value_ += other.value_;
    variance_ += other.variance_;
    leaning_ += other.leaning_;
  }

  /// NaN if any figure was.
  [[nodiscard]] Measured sum() const { return {value_, sqrt(variance_ + leaning_ * leaning_)}; }

 private:
  double value_ = 0;
  double variance_ = 0;
  double leaning_ = 0;
};

}  // namespace furrow::jobs::price
