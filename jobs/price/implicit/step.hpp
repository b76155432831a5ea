// One step back in time: the modified Craig-Sneyd scheme (in 't Hout and Welfert, 2009), with Ikonen and
// Toivanen's splitting (2004) for an American's exercise.
#pragma once

#include "price/implicit/grid.hpp"

namespace furrow::jobs::price::implicit {

/// What exercise pays is linear in Grid::price.
struct Payment {
  double asset;
  double cash;

  [[nodiscard]] FURROW_INLINE double at(double price) const { return asset * price - cash; }
};

/// The equation's terms along a line, as the weights of a node's two neighbours.
struct Along {
  double lower;
  double upper;
};

FURROW_INLINE Along along(const Grid& grid, int line, int column) {
  const double diffusion = grid.variance[line] * (grid.local_variance[column] / 2);
  const double drift = grid.vol[line] * grid.local_drift[column];
  return {diffusion * grid.curvature.lower[column] + drift * grid.slope.lower[column],
          diffusion * grid.curvature.upper[column] + drift * grid.slope.upper[column]};
}

/// What a function of the nodes gains in a year, back in time.
struct Gain {
  double on_axes;
  double mixed;
};

FURROW_INLINE Gain gain_of(const Grid& grid, int line, int column, const double* own) {
  const Along weights = along(grid, line, column);
  const double* below = own - grid.stride;
  const double* above = own + grid.stride;
  const double mixed = grid.mixed.of(line, grid.slope.of(column, below), grid.slope.of(column, own),
                                     grid.slope.of(column, above));
  return {weights.lower * (own[-1] - *own) + weights.upper * (own[1] - *own) +
              grid.across.of(line, *below, *own, *above),
          column > 0 && column < grid.columns - 1 ? mixed : 0};
}

class Step {
 public:
  FURROW_INLINE Step(const Grid& grid, double years) : grid_(grid), years_(years), part_(share * years) {}

  /// Leaves the values' change in Grid::change.
  FURROW_INLINE void find_change() const {
    const Grid grid = grid_;
    const double years = years_;
    find_pivots();
    grid.for_each_node([&](int line, int column, int node) {
      const Gain gain = gain_of(grid, line, column, grid.value + node);
      grid.change[node] = years * (gain.on_axes + gain.mixed + grid.yield[node]);
    });
    solve(grid.work);
    grid.for_each_node([&](int line, int column, int node) {
      const Gain gain = gain_of(grid, line, column, grid.work + node);
      grid.change[node] += years * ((0.5 - share) * gain.on_axes + 0.5 * gain.mixed);
    });
    solve(grid.change);
  }

  FURROW_INLINE void hold() const {
    const Grid grid = grid_;
    grid.for_each_node([&](int /*line*/, int /*column*/, int node) { grid.value[node] += grid.change[node]; });
  }

  FURROW_INLINE void hold_or_exercise(Payment payment) const {
    const Grid grid = grid_;
    const double years = years_;
    const double per_year = 1 / years;
    grid.for_each_node([&](int /*line*/, int column, int node) {
      const double held = grid.value[node] + (grid.change[node] - years * grid.yield[node]);
      const double value = greater(held, payment.at(grid.price[column]));
      grid.value[node] = value;
      grid.yield[node] = (value - held) * per_year;
    });
  }

 private:
  /// The implicit share: the least that is stable at any correlation. It halves a kink's ripples in each step.
  static constexpr double share = 1.0 / 3;

  /// The inverses of those of Gauss's elimination. A chain carries its upper weight over its pivot.
  FURROW_INLINE void find_pivots() const {
    const Grid grid = grid_;
    const double part = part_;
    const auto eliminate = [](Link link, double carried, double& pivot) {
      pivot = 1 / (1 + link.own + link.weight * (1 - carried));
      return link.own * pivot;
    };
    sweep(
        grid.lines, grid.columns, grid.spare,
        [&](int line, int column) {
          const Along weights = along(grid, line, column);
          return Link{part * weights.upper, part * weights.lower};
        },
        [&](int line, int column, Link link, double carried) {
          return eliminate(link, carried, grid.pivot[column * grid.lines + line]);
        });
    sweep(
        1, grid.lines, grid.spare,
        [&](int /*chain*/, int line) {
          return Link{part * grid.across.upper[line], part * grid.across.lower[line]};
        },
        [&](int /*chain*/, int line, Link link, double carried) {
          return eliminate(link, carried, grid.line_pivot[line]);
        });
  }

  /// From Grid::change, along the lines and then across them.
  FURROW_INLINE void solve(double* result) const {
    const Grid grid = grid_;
    const double part = part_;
    const int last_column = grid.columns - 1;
    const int last_line = grid.lines - 1;
    const auto put = [](double& place, Link link, double carried) {
      return place = link.own + link.weight * carried;
    };
    sweep(
        grid.lines, grid.columns, grid.spare,
        [&](int line, int column) {
          const double pivot = grid.pivot[column * grid.lines + line];
          return Link{pivot * grid.change[line * grid.stride + column],
                      pivot * part * along(grid, line, column).lower};
        },
        [&](int line, int column, Link link, double carried) {
          return put(grid.passed[column * grid.lines + line], link, carried);
        });
    sweep(
        grid.lines, grid.columns, grid.spare,
        [&](int line, int back) {
          const int place = (last_column - back) * grid.lines + line;
          return Link{grid.passed[place],
                      grid.pivot[place] * part * along(grid, line, last_column - back).upper};
        },
        [&](int line, int back, Link link, double carried) {
          return put(result[line * grid.stride + last_column - back], link, carried);
        });
    if (grid.lines == 1) return;
    sweep(
        grid.columns, grid.lines, grid.spare,
        [&](int column, int line) {
          const double pivot = grid.line_pivot[line];
          return Link{pivot * result[line * grid.stride + column], pivot * part * grid.across.lower[line]};
        },
        [&](int column, int line, Link link, double carried) {
          return put(result[line * grid.stride + column], link, carried);
        });
    sweep(
        grid.columns, grid.lines, grid.spare,
        [&](int column, int back) {
          const int line = last_line - back;
          return Link{result[line * grid.stride + column],
                      grid.line_pivot[line] * part * grid.across.upper[line]};
        },
        [&](int column, int back, Link link, double carried) {
          return put(result[(last_line - back) * grid.stride + column], link, carried);
        });
  }

  const Grid& grid_;
  double years_;
  double part_;
};

}  // namespace furrow::jobs::price::implicit
