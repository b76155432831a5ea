// The kernels of McCalpin's STREAM, with the dot product and nstream that BabelStream adds.
#pragma once

#include "furrow/launch.hpp"

namespace furrow::jobs::stream {

enum class Function { copy, mul, add, triad, dot, nstream };

/// A GPU moves memory fastest 16 bytes to a thread.
template <class Real>
struct alignas(16) Packet {
  static constexpr int size = 16 / sizeof(Real);
  Array<Real, size> elements;
};

/// One element of each array.
template <class Real>
struct Elements {
  Real a = static_cast<Real>(0.1);
  Real b = static_cast<Real>(0.2);
  Real c = 0;

  FURROW_INLINE void apply(Function function) {
    constexpr auto scalar = static_cast<Real>(0.4);
    if (function == Function::copy) c = a;
    if (function == Function::mul) b = scalar * c;
    if (function == Function::add) c = a + b;
    if (function == Function::triad) a = b + scalar * c;
    if (function == Function::nstream) a += b + scalar * c;
  }
};

/// They end in a whole packet, whose spare elements are treated like the rest.
template <class Real>
struct Arrays {
  Packet<Real>* a;
  Packet<Real>* b;
  Packet<Real>* c;
  u64 packets;
};

template <class Real>
struct Fill {
  Arrays<Real> arrays;

  FURROW_INLINE void operator()(u64 packet) const {
    const Elements<Real> start;
    for (int lane = 0; lane < Packet<Real>::size; ++lane) {
      arrays.a[packet].elements[lane] = start.a;
      arrays.b[packet].elements[lane] = start.b;
      arrays.c[packet].elements[lane] = start.c;
    }
  }
};

/// The compiler drops the reads that the function does not need.
template <class Real, Function Which>
struct Apply {
  Arrays<Real> arrays;

  FURROW_INLINE void operator()(u64 packet) const {
    const Packet<Real> a = arrays.a[packet];
    const Packet<Real> b = arrays.b[packet];
    const Packet<Real> c = arrays.c[packet];
    constexpr bool writes_b = Which == Function::mul;
    constexpr bool writes_c = Which == Function::copy || Which == Function::add;
    Packet<Real> result;
    FURROW_UNROLL
    for (int lane = 0; lane < Packet<Real>::size; ++lane) {
      Elements<Real> each{a.elements[lane], b.elements[lane], c.elements[lane]};
      each.apply(Which);
      result.elements[lane] = writes_c ? each.c : (writes_b ? each.b : each.a);
    }
    (writes_c ? arrays.c : (writes_b ? arrays.b : arrays.a))[packet] = result;
  }
};

/// A packet's part of the dot product of a and b. The parts are summed as doubles: 2^25 floats would not add
/// up.
template <class Real>
struct Product {
  Arrays<Real> arrays;

  FURROW_INLINE double operator()(u64 packet) const {
    const Packet<Real> a = arrays.a[packet];
    const Packet<Real> b = arrays.b[packet];
    Real sum = a.elements[0] * b.elements[0];
    FURROW_UNROLL
    for (int lane = 1; lane < Packet<Real>::size; ++lane) sum += a.elements[lane] * b.elements[lane];
    return sum;
  }
};

/// The number of a packet's elements that are not exactly what the same arithmetic gives on the host.
template <class Real>
struct Wrong {
  Arrays<Real> arrays;
  Elements<Real> right;

  FURROW_INLINE double operator()(u64 packet) const {
    int wrong = 0;
    for (int lane = 0; lane < Packet<Real>::size; ++lane) {
      wrong += int{arrays.a[packet].elements[lane] != right.a} +
               int{arrays.b[packet].elements[lane] != right.b} +
               int{arrays.c[packet].elements[lane] != right.c};
    }
    return wrong;
  }
};

struct Clear {
  double* sum;

  FURROW_INLINE void operator()(u64 /*index*/) const { *sum = 0; }
};

/// Defined in kernels.cu. Adds term(0) to term(count - 1) to `sum`, which is in the GPU's memory.
template <class Term>
void sum_on_gpu(const Launch& launch, u64 count, const Term& term, double* sum);

/// Reads a sum that is in the GPU's memory, and clears it.
double take_from_gpu(const Launch& launch, double* sum);

}  // namespace furrow::jobs::stream
