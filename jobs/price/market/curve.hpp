// A figure for each maturity: zero rates, dividend yields or implied vols.
#pragma once

#include <algorithm>
#include <vector>

namespace furrow::jobs::price {

struct Point {
  double time;
  double value;
};

/// A move of one of a curve's points, or of all.
struct Nudge {
  static constexpr int every = -1;

  int point = every;
  double size = 0;
};

/// The value to the `Power`, times the time, is linear between the points. The value is flat before the first
/// and after the last.
template <int Power>
struct Curve {
  std::vector<Point> points{{0, 0}};  ///< Ascending. A figure for all maturities is one point, at the time 0.

  [[nodiscard]] bool is_flat() const { return points.size() == 1; }

  /// The integral of `forward` up to the time.
  [[nodiscard]] double total(double time, Nudge nudge = {}) const {
    const std::size_t next = next_after(time);
    if (next == 0 || next == points.size()) return level(next == 0 ? 0 : next - 1, nudge) * time;
    const double start = points[next - 1].time;
    return level(next - 1, nudge) * start + forward(time, nudge) * (time - start);
  }

  /// The rate, or the variance for each year, from the time on.
  [[nodiscard]] double forward(double time, Nudge nudge = {}) const {
    const std::size_t next = next_after(time);
    if (next == 0 || next == points.size()) return level(next == 0 ? 0 : next - 1, nudge);
    const double start = points[next - 1].time;
    const double end = points[next].time;
    return (level(next, nudge) * end - level(next - 1, nudge) * start) / (end - start);
  }

  /// The value at the time, to the `Power`.
  [[nodiscard]] double mean(double time, Nudge nudge = {}) const {
    return is_flat() || time <= points.front().time ? level(0, nudge) : total(time, nudge) / time;
  }

  /// How many points have a say up to the time.
  [[nodiscard]] int points_until(double time) const {
    int count = 1;
    for (std::size_t point = 1; point < points.size() && points[point - 1].time < time; ++point) ++count;
    return count;
  }

 private:
  [[nodiscard]] std::size_t next_after(double time) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(points, time, {}, &Point::time) -
                                    points.begin());
  }

  [[nodiscard]] double level(std::size_t point, Nudge nudge) const {
    const bool moves = nudge.point == Nudge::every || nudge.point == static_cast<int>(point);
    const double value = points[point].value + (moves ? nudge.size : 0);
    return Power == 1 ? value : value * value;
  }
};

using RateCurve = Curve<1>;
using VolCurve = Curve<2>;

}  // namespace furrow::jobs::price
