// What nvcc notices by itself.
#include <algorithm>
#include <furrow/portable.hpp>

constexpr double cap = 0.75;
double on_host(double x);

FURROW_INLINE double sum(double x) {
  const double direct = on_host(x);  // refused
  return direct + std::min(x, cap);  // refused
}

__global__ void kernel(double* x) { *x = sum(*x); }
