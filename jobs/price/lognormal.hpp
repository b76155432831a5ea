// What the closed forms are made of. They use furrow's own exp and log, so that every machine prints the same
// digits.
#pragma once

#include "furrow/math.hpp"
#include "price/terms_of_all.hpp"

namespace furrow::jobs::price {

/// The standard normal distribution function, to a relative error of 1e-12 in either tail.
double normal_cdf(double x);

/// e^power normal_cdf(x), where either factor alone may leave a double's range.
double exp_times_cdf(double power, double x);

inline double discount_of(const Terms& terms) { return exp(-terms.rate * terms.maturity); }
/// Today's value of the asset at maturity.
inline double asset_of(const Terms& terms) { return terms.spot * exp(-terms.dividend * terms.maturity); }

/// Formulas that divide by the vol take no less than this.
inline constexpr double least_formula_vol = 1e-7;

/// Today's values of what is handed over if the option ends in the money.
struct Legs {
  double asset;
  double unit;  ///< One unit of cash.

  [[nodiscard]] double vanilla(const Terms& terms) const {
    return greater(0.0, terms.sign() * (asset - terms.strike * unit));
  }
};

/// For a final price whose logarithm is normal with this deviation, and which is worth `asset` today.
Legs lognormal_legs(const Terms& terms, double asset, double deviation);

inline double black_scholes(const Terms& terms) {
  return lognormal_legs(terms, asset_of(terms), terms.vol * sqrt(terms.maturity)).vanilla(terms);
}

}  // namespace furrow::jobs::price
