// A value for each node of a grid. A member of a warp holds a run of neighbours, and a CPU thread holds all.
#pragma once

#include "furrow/kernel.hpp"
#include "price/grid/row.hpp"

namespace furrow::jobs::price::grid {

/// What the member `from` passes. All the members call it together.
FURROW_INLINE double from_member(double own, [[maybe_unused]] int from) {
#ifdef __CUDA_ARCH__
  return __shfl_sync(~0U, own, from);
#else
  return own;
#endif
}

inline constexpr int members = Warp::size;

FURROW_INLINE int own_member() { return static_cast<int>(Warp::member()); }

// What the neighbouring member passes. Past either end, the grid repeats its last value, `edge`.

FURROW_INLINE double from_below(double own, double edge) {
  const double theirs = from_member(own, (own_member() + members - 1) % members);
  return own_member() == 0 ? edge : theirs;
}

FURROW_INLINE double from_above(double own, double edge) {
  const double theirs = from_member(own, (own_member() + 1) % members);
  return own_member() == members - 1 ? edge : theirs;
}

/// A member's values, with room for two of its neighbours' on either side.
class Nodes {
 public:
  FURROW_INLINE double& operator[](int slot) { return items_[margin + slot]; }
  FURROW_INLINE const double& operator[](int slot) const { return items_[margin + slot]; }

  /// Each member holds `held` nodes.
  FURROW_INLINE void fetch_neighbours(int held) {
    Nodes& own = *this;
    for (int away = 1; away <= 2; ++away) {
      own[-away] = from_below(own[held - away], own[0]);
      own[held - 1 + away] = from_above(own[away - 1], own[held - 1]);
    }
  }

  /// The values from two nodes below this one to two above, after fetch_neighbours. All the members call it
  /// together, and each may name another node.
  [[nodiscard]] FURROW_INLINE Array<double, 5> around(int node, int held) const {
    Array<double, 5> values{};
    if constexpr (members == 1) {
      for (int place = 0; place < 5; ++place) values[place] = (*this)[node - 2 + place];
    } else {
      const int owner = node / held;
      const int first = node - owner * held - 2;
      for (int slot = -2; slot < held + 2; ++slot) {
        const double value = from_member((*this)[slot], owner);
        FURROW_UNROLL
        for (int place = 0; place < 5; ++place) values[place] = slot == first + place ? value : values[place];
      }
    }
    return values;
  }

 private:
  /// On a CPU, the nodes start on a line of the cache.
  static constexpr int margin = on_gpu ? 2 : 8;

  alignas(margin * sizeof(double)) Array<double, most_nodes / members + 2 * margin> items_;
};

/// Calls work(0) to work(held - 1), which must not read what another writes.
template <class Work>
FURROW_INLINE void for_each_slot(int held, const Work& work) {
#if defined(__GNUC__) && !defined(__CUDACC__) && !defined(__clang__)
#pragma GCC ivdep
#endif
  for (int slot = 0; slot < held; ++slot) work(slot);
}

}  // namespace furrow::jobs::price::grid
