// Cuts a dated row's life into spans, and says what holds in each.
#pragma once

#include "price/dated/averaging.hpp"
#include "price/dated/period.hpp"
#include "price/engine/plan.hpp"
#include "price/market/dupire.hpp"
#include "price/solver.hpp"

namespace furrow::jobs::price {

/// The derivative of figure(bump) by the bump's size.
template <class Figure>
double slope_by(const Bump& bump, const Figure& figure) {
  constexpr double step = 0x1p-20;
  return bump.what == Bump::none ? 0 : (figure(bump.by(step)) - figure(bump.by(-step))) / (2 * step);
}

class Timeline final : public Life {
 public:
  /// Keeps references. `averaging` is an Asian's, and `local_vols` are for that model; others have null.
  Timeline(const Calendar& calendar, const Pass& pass, const Course& course, const ModelTraits& model,
           const Averaging* averaging, const LocalVols* local_vols);

  void add_spans(const Schedule& schedule, std::vector<Span>& spans, u32 parts) override;
  [[nodiscard]] const Terms& terms_in(std::size_t span) const override { return rare_terms_[span]; }

  /// One for each of those spans.
  [[nodiscard]] const std::vector<Period>& periods() const { return periods_; }
  [[nodiscard]] bool has_opening() const { return has_opening_; }
  /// A move of the spot's logarithm over which the row's delta is smooth.
  [[nodiscard]] double smooth_deviation() const;

 private:
  /// Where a leg must end.
  struct Stop {
    double time;
    bool fixes = false;
    bool is_event = true;  ///< Otherwise only steps or tilts change there.
    /// The places of the cash dividends that it pays, and of the one after them.
    std::size_t first_cash = 0;
    std::size_t end_cash = 0;

    [[nodiscard]] bool pays() const { return end_cash > first_cash; }
  };

  /// Equal legs that end alike.
  struct Stretch {
    double start;
    Stop stop;
    u32 legs;
    std::size_t frame;  ///< The place of the frame's span that it lies in.
    bool is_exposed;

    [[nodiscard]] double leg_years() const { return greater((stop.time - start) / legs, least_years); }
  };

  [[nodiscard]] bool takes_steps() const;
  [[nodiscard]] std::vector<Stop> stops(std::span<const Span> frame) const;
  [[nodiscard]] std::vector<Stretch> stretches(std::span<const Span> frame) const;
  [[nodiscard]] bool ends_exposure(const Stop& stop) const;
  [[nodiscard]] Period period_of(const Stretch& stretch) const;
  [[nodiscard]] Terms rare_terms_of(const Stretch& stretch, const Period& period) const;
  [[nodiscard]] double vol_near_goal() const;
  /// For each year, roughly.
  [[nodiscard]] double variance_in(const Period& period) const;
  void choose_opening(std::span<Span> spans);

  const Calendar& calendar_;
  const Pass& pass_;
  const Course& course_;
  const ModelTraits& model_;
  const Averaging* averaging_;
  const LocalVols* local_vols_;
  std::vector<Period> periods_;
  std::vector<Terms> rare_terms_;
  bool has_opening_ = false;
  // Sums over the exposed periods.
  double exposed_variance_ = 0;
  double exposed_carry_ = 0;
};

}  // namespace furrow::jobs::price
