#include "price/european.hpp"

namespace furrow::jobs::price {
namespace {

template <int Count, int Twins>
Kernel bind_with(const Device& device, const Method& method, const EuropeanBook& book) {
  return method.sobol ? device.bind(SobolEuropeanKernel<Count, Twins>{book})
                      : device.bind(EuropeanKernel<double, Count, Twins>{book});
}

template <int Count>
Kernel bind_with(const Device& device, const Method& method, const EuropeanBook& book) {
  return method.antithetic ? bind_with<Count, 2>(device, method, book)
                           : bind_with<Count, 1>(device, method, book);
}

}  // namespace

Kernel bind_europeans(const Device& device, const Method& method, const EuropeanBook& book) {
  if (method.greeks) return bind_with<all_series>(device, method, book);
  if (!method.is_plain()) return bind_with<controlled_series>(device, method, book);
  return method.single_precision ? device.bind(EuropeanKernel<float, 1, 1>{book})
                                 : device.bind(EuropeanKernel<double, 1, 1>{book});
}

}  // namespace furrow::jobs::price
