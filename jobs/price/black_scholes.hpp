// Closed forms. They use furrow's own exp and log, so that every machine prints the same digits.
#pragma once

#include "price/contract.hpp"

namespace furrow::jobs::price {

/// The standard normal distribution function, to a relative error of 1e-12 in either tail.
double normal_cdf(double x);

double black_scholes(const Contract& contract);

}  // namespace furrow::jobs::price
