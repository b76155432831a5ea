// What is known of a dated Asian's average before any path is drawn.
#pragma once

#include "price/dated/calendar.hpp"

namespace furrow::jobs::price {

class Averaging {
 public:
  /// For a row of that product. Keeps a reference.
  explicit Averaging(const Calendar& calendar);

  /// The share of the fixings after today that a move of the price at this time is part of.
  [[nodiscard]] double share_after(double time) const;
  /// How far such a move shifts the logarithm of what the option compares with its strike.
  [[nodiscard]] double exposure(double time) const;

  /// As a product's, for the row's sketch.
  Course plan(const Terms& terms, const Market& market, AnyPayoff& payoff) const;
  /// Of a geometric average, under Black-Scholes and with no cash dividends.
  [[nodiscard]] double geometric_price() const;

 private:
  /// Of the fixings after today, over the spot and with no cash dividends. All but the first are under
  /// Black-Scholes.
  struct Moments {
    double mean_price = 0;
    double mean_drop = 0;  ///< That cash dividends take from the mean price, roughly.
    double mean_growth = 0;
    double variance = 0;    ///< Of their mean growth.
    double covariance = 0;  ///< Of that with the final growth.
  };

  [[nodiscard]] Moments moments() const;
  /// The logarithm of the geometric average over the spot, if all later fixings are at the spot.
  [[nodiscard]] double past_growth() const;
  void choose_control(const Terms& terms, const Market& market, const Moments& later, double later_strike,
                      WeightedAveragePayoff& payoff, Course& course) const;

  const Calendar& calendar_;
  Asian asian_;
  bool is_continuous_;
  // Shares of the average.
  double each_share_ = 0;
  double past_share_ = 0;
  double today_share_ = 0;
  double later_share_ = 1;
};

}  // namespace furrow::jobs::price
