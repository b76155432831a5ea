// A solve's arrays, and the differences along its two axes.
#pragma once

#include "price/implicit/problem.hpp"
#include "price/implicit/sweeps.hpp"

namespace furrow::jobs::price::implicit {

/// For each node of an axis, the weights of what its neighbours have above its own value.
struct Differences {
  double* lower;
  double* upper;

  /// On uneven cells, exact for a parabola. With no cell on one side, it is of the other side alone.
  FURROW_INLINE void set(int node, double below, double above, double slope, double curvature) const {
    if (below == 0 || above == 0) {
      lower[node] = below == 0 ? 0 : -slope / below;
      upper[node] = above == 0 ? 0 : slope / above;
    } else {
      lower[node] = (2 * curvature - slope * above) / (below * (below + above));
      upper[node] = (2 * curvature + slope * below) / (above * (below + above));
    }
  }

  [[nodiscard]] FURROW_INLINE double of(int node, double before, double own, double after) const {
    return lower[node] * (before - own) + upper[node] * (after - own);
  }
  [[nodiscard]] FURROW_INLINE double of(int node, const double* own, int stride) const {
    return of(node, own[-stride], own[0], own[stride]);
  }
};

struct Grid {
  int columns;
  int lines;

  // A figure for each column.
  double* moneyness;
  double* price;      ///< Over the forward.
  double* local_vol;  ///< 1 where the lines have the vol.
  Differences slope;
  Differences curvature;

  // A figure for each line.
  double* variance;
  double* slant;      ///< A node's price is its column's times this.
  double* diffusion;  ///< Along the line, for a local vol of 1.
  double* drift;      ///< The same, and then for the edges, which have no mixed term.
  double* line_pivot;
  Differences across;
  Differences eliminated;  ///< Those, for a step and over its pivots.
  Differences mixed;

  double* spare;

  // A figure for each node, column by column. What lies past an edge is finite, and has no weight.
  double* value;
  double* yield;  ///< Where the option is exercised, what waiting would lose in a year.
  double* first_change;
  double* work;
  double* change;
  double* other_work;
  double* pivot;

  [[nodiscard]] FURROW_INLINE static u64 size(const Mesh& mesh, int fineness) {
    Grid grid{};
    return grid.lay_out(mesh, fineness, [](u64 /*place*/) -> double* { return nullptr; });
  }

  /// `memory` has room for `size` figures.
  [[nodiscard]] FURROW_INLINE static Grid in(double* memory, const Mesh& mesh, int fineness) {
    Grid grid{};
    const u64 used = grid.lay_out(mesh, fineness, [&](u64 place) { return memory + place; });
    for_each_turn(static_cast<int>(used), [&](int place) { memory[place] = 0; });
    return grid;
  }

  /// 1 or 0. A branch would keep the loops from vectorising.
  [[nodiscard]] FURROW_INLINE int is_edge(int column) const {
    return int{column == 0} + int{column == columns - 1};
  }

  /// Calls visit(line, column, node). No call may read what another writes.
  template <class Work>
  FURROW_INLINE void for_each_node(const Work& visit) const {
    if (lines == 1) {
      share_turns(columns, [&](int column) { visit(0, column, column); });
    } else if constexpr (on_gpu) {
      share_turns(columns * lines, [&](int node) { visit(node % lines, node / lines, node); });
    } else {
      for (int column = 0; column < columns; ++column)
        share_turns(lines, [&](int line) { visit(line, column, column * lines + line); });
    }
    meet();
  }

 private:
  template <class At>
  FURROW_INLINE u64 lay_out(const Mesh& mesh, int fineness, const At& at) {
    constexpr int cache_line = 8;
    columns = mesh.columns(fineness);
    lines = mesh.lines(fineness);
    u64 used = 0;
    const auto take = [&](int count, int border = 0) {
      double* first = at(used + static_cast<u64>(border));
      used += blocks_for(static_cast<u64>(count) + 2 * static_cast<u64>(border), cache_line) * cache_line;
      return first;
    };
    const auto take_nodes = [&] { return take(columns * lines, lines + 1); };
    moneyness = take(columns);
    price = take(columns);
    local_vol = take(columns);
    slope = {take(columns), take(columns)};
    curvature = {take(columns), take(columns)};
    variance = take(lines);
    slant = take(lines, 1);
    diffusion = take(lines);
    drift = take(2 * lines);
    line_pivot = take(lines);
    across = {take(lines), take(lines)};
    eliminated = {take(lines), take(lines)};
    mixed = {take(lines), take(lines)};
    spare = take(lines);
    value = take_nodes();
    yield = take_nodes();
    first_change = take_nodes();
    work = take_nodes();
    change = take_nodes();
    other_work = take_nodes();
    pivot = take_nodes();
    return used;
  }
};

/// At the edges the value is taken as linear, in the price and in the variance.
FURROW_INLINE void draw_axes(const Grid& grid, const Problem& problem, int fineness) {
  for_each_turn(grid.columns, [&](int column) {
    grid.moneyness[column] = problem.mesh.moneyness(column, fineness);
    grid.price[column] = exp(grid.moneyness[column]);
    grid.local_vol[column] = 1;
  });
  for_each_turn(grid.columns, [&](int column) {
    const double own = grid.price[column];
    const double below = (own - grid.price[greater(column - 1, 0)]) / own;
    const double above = (grid.price[lesser(column + 1, grid.columns - 1)] - own) / own;
    grid.slope.set(column, below, above, 1, 0);
    grid.curvature.set(column, below, above, 0, 1);
  });
  for_each_turn(grid.lines, [&](int line) {
    const double vol = problem.mesh.vol(line, fineness);
    grid.variance[line] = grid.lines == 1 ? problem.first_variance : vol * vol;
    grid.slant[line] =
        exp(problem.mesh.slant(grid.variance[line]) - problem.mesh.slant(problem.first_variance));
  });
  for_each_turn(grid.lines, [&](int line) {
    const auto [kappa, theta, xi, rho] = problem.heston;
    const double own = grid.variance[line];
    const double below = own - grid.variance[greater(line - 1, 0)];
    const double above = grid.variance[lesser(line + 1, grid.lines - 1)] - own;
    grid.across.set(line, below, above, kappa * (theta - own), xi * xi * own / 2);
    const double lean = xi * problem.mesh.lean(own);
    grid.mixed.set(line, below, above, above == 0 ? 0 : (rho - lean) * xi * own, 0);
    grid.diffusion[line] = own * ((1 - rho * rho) + (rho - lean) * (rho - lean)) / 2;
    // This drift keeps the price itself a martingale on the grid.
    const double* slant = grid.slant + line;
    const double drift = -grid.across.of(line, slant, 1) / *slant - problem.fx_covariance * sqrt(own);
    grid.drift[line] = drift - grid.mixed.of(line, slant, 1) / *slant;
    grid.drift[grid.lines + line] = drift;
  });
}

}  // namespace furrow::jobs::price::implicit
