// What models and products work on: a batch of paths, moved one step at a time.
//
// Each path's numbers depend on that path alone, so the size of a batch changes no bit of them.
#pragma once

#include "furrow/math.hpp"
#include "price/contract.hpp"

namespace furrow::jobs::price {

/// A GPU thread takes the four paths that one Philox draw serves. A CPU takes enough to fill its vectors.
inline constexpr int batch = on_gpu ? 4 : 64;
using Batch = Array<double, batch>;

/// `work` should have no branches.
template <class Work>
FURROW_INLINE void for_each_path(const Work& work) {
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
  for (int path = 0; path < batch; ++path) work(path);
}

FURROW_INLINE Batch all_paths(double value) {
  Batch values;
  for_each_path([&](int path) FURROW_INLINE_LAMBDA { values[path] = value; });
  return values;
}

/// `first ? a : b`. Given that, GCC moves the work for a and b into branches, and then does not vectorise.
FURROW_INLINE double pick(bool first, double a, double b) {
  if constexpr (on_gpu) return first ? a : b;
  const u64 mask = first ? ~u64{0} : 0;
  return bits_as<double>((bits_as<u64>(a) & mask) | (bits_as<u64>(b) & ~mask));
}

/// Keeps roots and quotients finite where a variance or a distance is 0.
inline constexpr double tiny = 1e-60;

/// Prices are kept as their growth: the logarithm of the price over the spot.
struct Paths {
  Batch growth;
  Batch model_memory;
  Array<Batch, 2> product_memory;
};

/// What a model's step tells a product about the way between its ends: a Brownian bridge, then perhaps a
/// jump.
struct Move {
  Batch from;
  Batch before_jump;
  Batch variance;
};

struct Step {
  u32 number;
  bool ends_at_fixing;
  double start;  ///< years
  double length;
};

/// Time in legs, each cut into equal steps. A leg ends at a fixing, or at maturity. All but the first are
/// alike.
struct Schedule {
  u32 first_steps = 0;
  u32 later_steps = 0;
  u32 later_legs = 0;
  bool fixes_today = false;
  double first_years = 0;
  double later_years = 0;

  [[nodiscard]] u64 steps() const { return first_steps + u64{later_steps} * later_legs; }
};

/// An option with its inputs as they are, or with one of them moved for a Greek.
struct Scenario {
  double spot;
  double strike;
  double sign;
  double rate;
  double discount;
  double addend;                ///< For a call that is priced through the put: what parity adds.
  Array<double, 2> step_years;  ///< In the first leg, and in the later ones.
  Array<Parcel<9>, 2> model;
  Parcel<6> product;
  Array<std::int8_t, 8> weights;  ///< Its share in the price and in each Greek, in twelfths.

  [[nodiscard]] FURROW_INLINE double vanilla(double price) const {
    return discount * greater(sign * (price - strike), 0.0);
  }
};

/// All in today's money.
struct Payoff {
  double value;
  double chance_paid;
  double control;
};

}  // namespace furrow::jobs::price
