// Outside furrow_add_job nothing checks a constexpr host function, so none may be called.
#include <algorithm>
#include <furrow/portable.hpp>

FURROW_INLINE double capped(double x) { return std::min(x, 1.0); }  // refused

__global__ void kernel(double* x) { *x = capped(*x); }
