// Cuts a row's life into spans, and chooses its steps.
#pragma once

#include <span>
#include <vector>

#include "price/engine/path_row.hpp"
#include "price/method.hpp"

namespace furrow::jobs::price {

/// How a row's steps shrink, and how their bias is measured.
struct Stepping {
  Levels levels{};
  Grid::Use check = Grid::price;
  /// The bias, as a share of the gap between the price's paths and the check's.
  double bias_per_gap = 0;
};

class Schedule {
 public:
  /// The life of a tilted row is cut into so many parts, each with its own tilt.
  static constexpr u32 tilt_parts = 8;

  /// Keeps references to the first three.
  Schedule(const Terms& terms, const Course& course, const ModelTraits& model, const Method& method);

  /// Appends the row's spans. With `parts` above 1, none is longer than that part of the life, where dates
  /// allow.
  void add_spans(std::vector<Span>& spans, u32 parts) const;
  /// The same, with no regard to dates.
  void add_frame(std::vector<Span>& spans, u32 parts) const;
  /// That a leg of this length wants.
  [[nodiscard]] double steps_in(double years) const;
  [[nodiscard]] Stepping stepping(std::span<const Span> spans) const;

 private:
  void add_dates(std::vector<Span>& spans, u32 parts) const;
  void add_bridges(std::vector<Span>& spans, u32 parts) const;
  /// One leg, which grows in step with the life.
  [[nodiscard]] Span stretch_of(double years, u32 open_legs) const;

  const Terms& terms_;
  const Course& course_;
  const ModelTraits& model_;
  std::optional<u64> named_;
  bool has_greeks_;
  double own_steps_per_year_ = 0;  ///< At level 0. 0: the row is exact.
};

/// The steps of one path.
u64 steps_of(std::span<const Span> spans, const Grid& grid);

}  // namespace furrow::jobs::price
