// The grid's kernel: a unit is a stage of one case, and takes a warp.
#pragma once

#include "furrow/launch.hpp"
#include "price/grid/sweep.hpp"

namespace furrow::jobs::price::grid {

/// A figure on the levels of a stage, so far.
class Refined {
 public:
  FURROW_INLINE void add(double value) {
    change_before_ = change_;
    change_ = value - value_;
    value_ = value;
  }

  /// A level divides the error by about 6.5: the third order, on a grid that also widens. That is 4 for dates
  /// that come faster than steps, and 14 with no boundary, and the error covers both.
  [[nodiscard]] FURROW_INLINE u64 price_word(double roughness) const {
    return packed(value_ + change_ / 5.5,
                  greater(0.12 * ::fabs(change_), 0.014 * ::fabs(change_before_)) + roughness);
  }

  /// A Greek is of the second order at best.
  [[nodiscard]] FURROW_INLINE u64 greek_word(double roughness) const {
    return packed(value_ + change_ / 5.5,
                  greater(0.25 * ::fabs(change_), 0.04 * ::fabs(change_before_)) + roughness);
  }

 private:
  double value_ = 0;
  double change_ = 0;
  double change_before_ = 0;
};

struct GridKernel {
  static constexpr bool by_warp = true;

  const Seat* seats;
  const GridRow* rows;
  const Leg* legs;

  FURROW_INLINE void operator()(Unit unit, SharedTally tally, const RecordSink& records) const {
    const Seat seat = seats[unit.group];
    if (seat.kernel != Seat::grids) return;
    const GridRow row = rows[seat.place];
    const auto stage = static_cast<int>(unit.index);
    const auto write = [&](int figure, u64 word) FURROW_INLINE_LAMBDA {
      if (Warp::member() != 0 || figure >= row.figures) return;
      if (!(::fabs(bits_as<double>(word & ~error_mask)) < HUGE_VAL)) records.report_fault();
      tally.add(static_cast<u64>(stage * row.figures + figure), word);
    };

    Lattice lattice;
    Solution plain{};
    for (int figure = price_figure; figure < lesser<int>(row.figures, 1 + most_bumps); ++figure) {
      const double size = figure == price_figure ? 1 : rows[seat.place].bump_sizes[figure - 1];
      const bool moves_spot = legs[row.first_leg + static_cast<u64>(figure) * row.legs].drop != 0;
      if (size == 0 || (plain.is_surely_exercised && !moves_spot)) {
        write(figure, packed(0, 0));
        continue;
      }
      const Comparison found = compare(row, figure, stage, size, lattice);
      if (figure != price_figure) {
        const double moved = plain.bump_roughness / size;
        write(figure, found.value.greek_word(figure == vega_figure
                                                 ? moved
                                                 : fma(moved, 2 * rate_bump_share, plain.rate_roughness)));
        continue;
      }
      plain = found.finest;
      const bool is_sure = plain.is_surely_exercised;
      write(price_figure, is_sure ? packed(plain.values.price, Roughness::drift_of_rounding)
                                  : found.value.price_word(plain.roughness.price));
      write(delta_figure,
            is_sure ? packed(row.is_call ? 1 : -1, 0) : found.delta.greek_word(plain.roughness.delta));
      write(gamma_figure, is_sure ? packed(0, 0) : found.gamma.greek_word(plain.roughness.gamma));
      write(theta_figure, is_sure ? packed(0, 0) : found.theta.greek_word(plain.roughness.theta));
    }
  }

 private:
  struct Comparison {
    Refined value;  ///< The price, or its slope by a bump.
    Refined delta;
    Refined gamma;
    Refined theta;
    Solution finest;
  };

  /// All solves go through one call, so that there is one copy of their code.
  FURROW_INLINE Comparison compare(const GridRow& row, int figure, int stage, double size,
                                   Lattice& lattice) const {
    Comparison found{};
    const Leg* own = legs + row.first_leg;
    const int sides = figure == price_figure ? 1 : 2;
    double down = 0;
    for (int turn = 0; turn < compared_levels * sides; ++turn) {
      const int level = stage + turn / sides;
      const bool is_down = sides == 2 && turn % 2 == 0;
      const double share = sides == 1 ? 0 : (is_down ? -1.0 : 1.0) / (1 << level);
      found.finest =
          Sweep(row, {own, own + static_cast<u64>(figure) * row.legs, share}, level, lattice).solve();
      const Local& values = found.finest.values;
      if (is_down) {
        down = values.price;
        continue;
      }
      found.value.add(sides == 1 ? values.price : (values.price - down) / (2 * share * size));
      found.delta.add(values.delta);
      found.gamma.add(values.gamma);
      found.theta.add(values.theta);
    }
    return found;
  }
};

/// Compiles the kernel for each kind of CPU.
Kernel bind_grid(const Device& device, const GridKernel& kernel);

}  // namespace furrow::jobs::price::grid
