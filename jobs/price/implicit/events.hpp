// What happens to a grid at an instant: a cash dividend, or the chance to exercise.
//
// Both leave a kink. Each node takes its mean over a cell, or else the error would depend on where between
// two nodes the kink falls, and no extrapolation would hold.
#pragma once

#include "price/implicit/grid.hpp"

namespace furrow::jobs::price::implicit {

/// The mean of the positive part of what is spread evenly within `reach` of `middle`.
FURROW_INLINE double mean_positive_part(double middle, double reach) {
  const double top = middle + reach;
  return ::fabs(middle) < reach ? top * top / (4 * reach) : greater(middle, 0.0);
}

/// Half of a column's cell, over its price. A kink that the price will not `spread` over is left sharper.
FURROW_INLINE double half_cell(const Grid& grid, int column, double spread) {
  const double span = grid.slope.upper[column] - grid.slope.lower[column];
  return grid.is_edge(column) == 0 ? lesser(0.5 / span, spread) : 0;
}

/// The weight of node `own` in the polynomial through `count` nodes.
FURROW_INLINE double lagrange_weight(const double* nodes, int count, int own, double at) {
  double weight = 1;
  for (int other = 0; other < count; ++other) {
    if (other != own) weight *= (at - nodes[other]) / (nodes[own] - nodes[other]);
  }
  return weight;
}

/// The last of the ascending nodes that is not above `at`, or the first.
FURROW_INLINE int node_before(const double* nodes, int count, double at) {
  int node = 0;
  while (count > 1) {
    const int half = count / 2;
    if (nodes[node + half] <= at) node += half;
    count -= half;
  }
  return node;
}

/// Takes the values from after a dividend to before it, when Grid::price was `scale` times as much as it is
/// left with, and `cash` more.
FURROW_INLINE void undo_drop(const Grid& grid, double scale, double cash, double spread) {
  constexpr int cubic = 4;
  grid.for_each_node([&](int line, int column, int node) {
    const double before = scale * grid.price[column];
    const double after =
        mean_positive_part(before - cash / grid.slant[line], before * half_cell(grid, column, spread));
    const int cell = lesser(node_before(grid.price, grid.columns, after), grid.columns - 2);
    const int count = cell == 0 || cell == grid.columns - 2 ? 2 : cubic;
    const int first = cell + 1 - count / 2;
    double sum = 0;
    for (int own = 0; own < count; ++own)
      sum += lagrange_weight(grid.price + first, count, own, after) *
             grid.value[(first + own) * grid.lines + line];
    grid.work[node] = sum;
  });
  grid.for_each_node([&](int /*line*/, int /*column*/, int node) {
    grid.value[node] = grid.work[node];
    grid.yield[node] = 0;
  });
}

/// `pays(line, column)` is what exercise gives.
template <class Pays>
FURROW_INLINE void exercise(const Grid& grid, double spread, const Pays& pays) {
  grid.for_each_node(
      [&](int line, int column, int node) { grid.work[node] = pays(line, column) - grid.value[node]; });
  grid.for_each_node([&](int /*line*/, int column, int node) {
    const double reach =
        ::fabs(grid.slope.of(column, grid.work + node, grid.lines)) * half_cell(grid, column, spread);
    grid.value[node] += mean_positive_part(grid.work[node], reach);
  });
}

}  // namespace furrow::jobs::price::implicit
