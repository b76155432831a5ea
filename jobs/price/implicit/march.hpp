// Takes a grid from maturity back to today, and reads it there.
#pragma once

#include "price/implicit/events.hpp"
#include "price/implicit/step.hpp"
#include "price/market/dupire.hpp"

namespace furrow::jobs::price::implicit {

/// What the problems refer to, on a device.
struct Markets {
  const Period* periods;
  const Band* bands;
  const double* vols;
};

class March {
 public:
  FURROW_INLINE March(const Problem& problem, const Markets& markets, int fineness, double* memory)
      : problem_(problem),
        markets_(markets),
        grid_(Grid::in(memory, problem.mesh, fineness)),
        fineness_(fineness),
        maturity_(period(problem.periods - 1).end),
        time_(maturity_),
        kink_(maturity_),
        dates_(problem.is_american() ? 1 : problem.exercises),
        bands_(problem.bands) {}

  FURROW_INLINE Finding run() {
    draw_axes(grid_, problem_, fineness_);
    for (u32 place = problem_.periods; place-- > 0;) {
      const Period own = period(place);
      time_ = own.end;
      double cash = own.cash;
      do {
        pass_events(own, cash);
        cash = 0;
        go_back(own);
      } while (time_ > own.start);
    }
    return read();
  }

 private:
  /// Times that are closer than this share of the maturity are the same, but for rounding.
  static constexpr double instant = 1e-9;

  [[nodiscard]] FURROW_INLINE const Period& period(u32 place) const {
    return markets_.periods[problem_.first_period + place];
  }
  [[nodiscard]] FURROW_INLINE const Band& band() const {
    return markets_.bands[problem_.first_band + bands_ - 1];
  }
  /// The last on which exercise is still to be weighed.
  [[nodiscard]] FURROW_INLINE double date() const {
    return problem_.is_american() ? maturity_ * dates_ : maturity_ * dates_ / problem_.exercises;
  }
  [[nodiscard]] FURROW_INLINE bool has_come(double time) const { return time >= time_ - instant * maturity_; }

  /// Steps are measured on a clock that runs fast near today, and agrees with the time at maturity.
  [[nodiscard]] FURROW_INLINE double time_at(double clock) const {
    const double haste = problem_.mesh.haste;
    return clock * ((1 - haste) + haste * clock / maturity_);
  }
  [[nodiscard]] FURROW_INLINE double clock_at(double time) const {
    const double haste = problem_.mesh.haste;
    return 2 * time / ((1 - haste) + sqrt((1 - haste) * (1 - haste) + 4 * haste * time / maturity_));
  }

  /// A Bermudan is exercised after the drop of its date. An American takes the better side.
  FURROW_INLINE void pass_events(const Period& own, double cash) {
    const bool is_date = dates_ > 0 && has_come(date());
    if (!is_date && cash == 0) return;
    // Where dates come too fast for the grid, what each kink's mean adds would pile up.
    const double years = is_date && time_ != maturity_ ? maturity_ / problem_.exercises / 3 : time_;
    const double spread = problem_.mesh.usual_vol * sqrt(years);
    const double forward = own.forward_at(time_);
    const bool is_shift = cash > 0 && problem_.bands == 0;
    if (is_shift) undo_drop(grid_, forward / own.next_forward, cash / own.next_forward, spread);
    if (is_date || problem_.is_american()) {
      const bool is_after = cash > 0 && !(problem_.is_american() && problem_.sign > 0);
      const double scale = is_after && !is_shift ? own.next_forward : forward;
      const double drop = is_after && is_shift ? cash : 0;
      const double weight = problem_.sign * own.discount_at(time_);
      exercise(grid_, spread, [&](int line, int column) {
        const double before = scale * grid_.price[column] * grid_.slant[line];
        const double reach = drop > 0 ? before * half_cell(grid_, column, spread) : 0;
        return weight * (mean_positive_part(before - drop, reach) - problem_.strike);
      });
    }
    if (is_date) --dates_;
    kink_ = time_;
  }

  /// To the next change. The steps are even in the root of the time to the last kink, so that the first ones
  /// are short enough for its ripples.
  FURROW_INLINE void go_back(const Period& own) {
    while (bands_ > 1 && has_come(band().start)) --bands_;
    double stop = greater(own.start, greater(date(), bands_ > 0 ? band().start : 0));
    if (stop < own.start + instant * maturity_) stop = own.start;
    if (has_come(stop)) {
      time_ = stop;
      return;
    }
    if (bands_ > 0) {
      const VolRow row{markets_.vols + problem_.table + band().first_vol, band().least_moneyness,
                       band().columns_per_unit};
      for_each_turn(grid_.columns,
                    [&](int column) { grid_.local_vol[column] = row.vol(grid_.moneyness[column]); });
    }
    const double first_root = sqrt(clock_at(kink_) - clock_at(time_));
    const double last_root = sqrt(clock_at(kink_) - clock_at(stop));
    const int steps = problem_.mesh.steps_over(last_root - first_root, fineness_,
                                               !problem_.is_american() && kink_ == time_ && stop <= date());
    for (int taken = 1; taken <= steps; ++taken) {
      const double root = first_root + (last_root - first_root) * taken / steps;
      step_to(taken == steps ? stop : time_at(clock_at(kink_) - root * root), own);
    }
    steps_ += steps;
  }

  FURROW_INLINE void step_to(double time, const Period& own) {
    const double weight = problem_.sign * own.discount_at(time);
    Step(grid_, time_ - time, problem_.edges, {weight * own.forward_at(time), weight * problem_.strike})
        .take();
    time_ = time;
  }

  /// The spot has a column. The first variance has a line too, unless it is very small or bumped.
  [[nodiscard]] FURROW_INLINE Finding read() const {
    constexpr int lines_read = 5;
    const int count = lesser(grid_.lines, lines_read);
    const int nearest = node_before(grid_.variance, grid_.lines, problem_.first_variance * (1 + 1e-9));
    const int first = greater(0, lesser(nearest - count / 2, grid_.lines - count));
    const int spot = problem_.mesh.cells_below * fineness_;
    Finding found{.steps = greater(steps_, 1.0)};
    double gain = 0;
    for (int line = first; line < first + count; ++line) {
      const double weight =
          lagrange_weight(grid_.variance + first, count, line - first, problem_.first_variance);
      const int node = spot * grid_.lines + line;
      const Gain own = gain_of(grid_, line, spot, grid_.value + node);
      found.value += weight * grid_.value[node];
      found.slope += weight * grid_.slope.of(spot, grid_.value + node, grid_.lines);
      found.curvature += weight * grid_.curvature.of(spot, grid_.value + node, grid_.lines);
      gain += weight * (own.along + own.across + own.mixed + grid_.yield[node]);
    }
    const double* yields = grid_.yield + spot * grid_.lines + nearest;
    const bool is_on_line = problem_.first_variance <= grid_.variance[nearest] * (1 + 1e-3);
    const bool is_exercised = yields[0] > 0 && (is_on_line || yields[1] > 0);
    if (is_exercised) {
      found.value = problem_.sign * (period(0).forward - problem_.strike);
    } else {
      found.theta = period(0).rate * found.value - period(0).carry * found.slope - gain;
    }
    find_boundary(nearest, spot, is_exercised, found);
    return found;
  }

  FURROW_INLINE void find_boundary(int own_line, int spot, bool is_exercised, Finding& found) const {
    // A node that is deep among those of exercise has its value for certain.
    const int farthest = lesser(is_exercised ? 2 : 16, lesser(spot, grid_.columns - 1 - spot));
    double largest = 0;
    for (int distance = 1; distance <= farthest && found.boundary_distance == 0; ++distance) {
      for (int line = greater(own_line - 1, 0); line <= lesser(own_line + 1, grid_.lines - 1); ++line) {
        for (int column = spot - distance; column <= spot + distance; ++column) {
          const int node = column * grid_.lines + line;
          if ((grid_.yield[node] > 0) != is_exercised) found.boundary_distance = distance;
          largest = greater(largest, ::fabs(grid_.curvature.of(column, grid_.value + node, grid_.lines)));
        }
      }
    }
    found.boundary_curvature = largest;
  }

  const Problem& problem_;
  const Markets& markets_;
  Grid grid_;
  int fineness_;
  double maturity_;
  double time_;
  double kink_;  ///< The last time that left one.
  u32 dates_;    ///< Up to `time_`. An American's only one is its maturity.
  u32 bands_;    ///< The same.
  double steps_ = 0;
};

}  // namespace furrow::jobs::price::implicit
