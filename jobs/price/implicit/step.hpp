// One step back in time, by the modified Craig-Sneyd scheme (in 't Hout and Welfert, 2009): twice over, an
// explicit change is made implicit along the lines, and then across them. The other order is unstable, since
// the line of no variance cannot damp what the others hand it.
//
// An American's exercise enters by its last known yield, as in Ikonen and Toivanen's splitting (2004). That
// alone converges too slowly, so the yield is then put right along each line (Brennan and Schwartz, 1977).
#pragma once

#include "price/implicit/grid.hpp"

namespace furrow::jobs::price::implicit {

/// What exercise pays is linear in Grid::price.
struct Payment {
  double asset;
  double cash;

  [[nodiscard]] FURROW_INLINE double at(double price) const { return asset * price - cash; }
};

/// A way along the lines.
struct Way {
  int first;
  int pace;
  // The differences' weights of the next node on it.
  const double* curvature;
  const double* slope;

  FURROW_INLINE static Way of(const Grid& grid, bool ascends) {
    return ascends ? Way{0, 1, grid.curvature.upper, grid.slope.upper}
                   : Way{grid.columns - 1, -1, grid.curvature.lower, grid.slope.lower};
  }

  [[nodiscard]] FURROW_INLINE int column(int link) const { return first + pace * link; }
  /// The equation's.
  [[nodiscard]] FURROW_INLINE double weight(const Grid& grid, int line, int column) const {
    const double vol = grid.local_vol[column];
    const double drift = grid.drift[grid.is_edge(column) * grid.lines + line];
    return grid.diffusion[line] * (vol * vol * curvature[column]) + drift * (vol * slope[column]);
  }
};

/// What a function of the nodes gains in a year, back in time.
struct Gain {
  double along;
  double across;
  double mixed;
};

FURROW_INLINE Gain gain_of(const Grid& grid, int line, int column, const double* own) {
  const int stride = grid.lines;
  const double inside = 1 - grid.is_edge(column);
  return {Way::of(grid, false).weight(grid, line, column) * (own[-stride] - *own) +
              Way::of(grid, true).weight(grid, line, column) * (own[stride] - *own),
          grid.across.of(line, own, 1),
          inside * grid.mixed.of(line, grid.slope.of(column, own - 1, stride),
                                 grid.slope.of(column, own, stride), grid.slope.of(column, own + 1, stride))};
}

class Step {
 public:
  FURROW_INLINE Step(const Grid& grid, double years, Edges edges, Payment payment)
      : grid_(grid), years_(years), part_(share * years), edges_(edges), payment_(payment) {}

  FURROW_INLINE void take() const {
    find_line_pivots();
    const Way out = Way::of(grid_, edges_ == Edges::lower);
    const Way back = Way::of(grid_, edges_ != Edges::lower);
    for (int pass = 0; pass < 2; ++pass) {
      if (pass == 0 || edges_ == Edges::both) find_pivots(out, back);
      find_explicit_change(pass == 0);
      solve_along(out, back, grid_.work, 1, grid_.change, [](int, int, int) { return -HUGE_VAL; });
      if (grid_.lines > 1) solve_across();
      if (edges_ != Edges::none) correct_yields(out, back);
    }
    grid_.for_each_node(
        [&](int /*line*/, int /*column*/, int node) { grid_.value[node] += grid_.change[node]; });
  }

 private:
  /// The implicit share: the least that is stable at any correlation. It halves a kink's ripples in each
  /// step.
  static constexpr double share = 1.0 / 3;

  struct Link {
    double own;
    double weight;  ///< Of what the link before carries.
    double least = 0;
  };

  /// Into Grid::work.
  FURROW_INLINE void find_explicit_change(bool is_first) const {
    const double* source = is_first ? grid_.value : grid_.change;
    const double kept = is_first ? 0 : 1;
    const double on_axes = years_ * (is_first ? 1 : 0.5 - share);
    const double mixed = years_ * (is_first ? 1 : 0.5);
    grid_.for_each_node([&](int line, int column, int node) {
      const Gain gain = gain_of(grid_, line, column, source + node);
      const double change =
          kept * grid_.first_change[node] + (on_axes * (gain.along + gain.across) + mixed * gain.mixed);
      grid_.first_change[node] = change;
      grid_.work[node] = change + years_ * grid_.yield[node];
    });
  }

  /// Sets the inverse of a pivot of Gauss's elimination, and returns the next node's weight over the pivot.
  FURROW_INLINE static double eliminate(Link link, double carried, double& pivot) {
    return link.own * (pivot = 1 / (1 + link.own + link.weight * (1 - carried)));
  }

  FURROW_INLINE void find_line_pivots() const {
    run_chains<1, links_ahead>(
        1, grid_.lines,
        [&](int /*chain*/, int line) {
          return Link{part_ * grid_.across.upper[line], part_ * grid_.across.lower[line]};
        },
        [&](int /*chain*/, int line, Link link, double carried) {
          return eliminate(link, carried, grid_.line_pivot[line]);
        });
    for_each_turn(grid_.lines, [&](int line) {
      grid_.eliminated.lower[line] = grid_.line_pivot[line] * part_ * grid_.across.lower[line];
      grid_.eliminated.upper[line] = grid_.line_pivot[line] * part_ * grid_.across.upper[line];
    });
  }

  FURROW_INLINE void solve_across() const {
    const int lines = grid_.lines;
    double* change = grid_.change;
    sweep_apart(
        grid_.columns, lines,
        [&](int column, int line) {
          return Link{grid_.line_pivot[line] * change[column * lines + line], grid_.eliminated.lower[line]};
        },
        [&](int column, int line, Link link, double carried) {
          return change[column * lines + line] = link.own + link.weight * carried;
        });
    sweep_apart(
        grid_.columns, lines,
        [&](int column, int back) {
          return Link{change[column * lines + (lines - 1 - back)], grid_.eliminated.upper[lines - 1 - back]};
        },
        [&](int column, int back, Link link, double carried) {
          return change[column * lines + (lines - 1 - back)] = link.own + link.weight * carried;
        });
  }

  FURROW_INLINE void find_pivots(Way out, Way back) const {
    sweep_abreast(
        grid_.lines, grid_.columns, grid_.spare,
        [&](int line, int link) {
          const int column = out.column(link);
          return Link{part_ * out.weight(grid_, line, column), part_ * back.weight(grid_, line, column)};
        },
        [&](int line, int link, Link given, double carried) {
          return eliminate(given, carried, grid_.pivot[out.column(link) * grid_.lines + line]);
        });
  }

  /// For `factor` times the source. It holds the change to least(line, column, node), which is exact if those
  /// nodes come first on the way back.
  template <class Least>
  FURROW_INLINE void solve_along(Way out, Way back, const double* source, double factor, double* change,
                                 const Least& least) const {
    const int lines = grid_.lines;
    sweep_abreast(
        lines, grid_.columns, grid_.spare,
        [&](int line, int link) {
          const int column = out.column(link);
          const double pivot = grid_.pivot[column * lines + line];
          return Link{pivot * factor * source[column * lines + line],
                      pivot * part_ * back.weight(grid_, line, column)};
        },
        [&](int line, int link, Link given, double carried) {
          return change[out.column(link) * lines + line] = given.own + given.weight * carried;
        });
    sweep_abreast(
        lines, grid_.columns, grid_.spare,
        [&](int line, int link) {
          const int column = back.column(link);
          const int node = column * lines + line;
          return Link{change[node], grid_.pivot[node] * part_ * out.weight(grid_, line, column),
                      least(line, column, node)};
        },
        [&](int line, int link, Link given, double carried) {
          return change[back.column(link) * lines + line] =
                     greater(given.own + given.weight * carried, given.least);
        });
  }

  /// Takes the old yields out of the change, and puts in those that hold the values to what exercise pays.
  FURROW_INLINE void correct_yields(Way out, Way back) const {
    const auto least = [&](int line, int column, int node) {
      return payment_.at(grid_.price[column] * grid_.slant[line]) - (grid_.value[node] + grid_.change[node]);
    };
    // With two edges, each way is right on one side of the prices of exercise, and too low on the other.
    for (int side = 0; side < (edges_ == Edges::both ? 2 : 1); ++side) {
      if (side == 1) find_pivots(back, out);
      solve_along(side == 0 ? out : back, side == 0 ? back : out, grid_.yield, -years_,
                  side == 0 ? grid_.work : grid_.other_work, least);
    }
    if (edges_ == Edges::both) {
      grid_.for_each_node([&](int /*line*/, int /*column*/, int node) {
        grid_.work[node] = greater(grid_.work[node], grid_.other_work[node]);
      });
    }
    const double per_year = 1 / years_;
    grid_.for_each_node([&](int line, int column, int node) {
      const double added = grid_.work[node];
      const double lack = added - part_ * gain_of(grid_, line, column, grid_.work + node).along;
      const double yield = greater(grid_.yield[node] + lack * per_year, 0.0);
      grid_.yield[node] = added > least(line, column, node) ? 0 : yield;
      grid_.change[node] += added;
    });
  }

  Grid grid_;
  double years_;
  double part_;
  Edges edges_;
  Payment payment_;
};

}  // namespace furrow::jobs::price::implicit
