// How the engine simulates one row. It depends on that row and the method alone.
#pragma once

#include "price/contract.hpp"
#include "price/engine/schedule.hpp"
#include "price/estimate.hpp"

namespace furrow::jobs::price {

/// What the reading of a row's tally needs, and the kernel does not.
struct PathNotes {
  Sure sure;
  double scale;  ///< The largest amount that its terms name, in today's money.
  double jump;
  double jump_chance;  ///< The most that a path has of meeting it.
  double deviation;
  double tail_deviation;  ///< 0 where the tail does no harm.
  double bias;
  double bias_per_gap;
  bool is_settled;
  bool is_linear;
  bool is_one_signed;
  bool is_negligible;
};

/// `contract` must outlive it.
Market market_of(const Contract& contract);

/// Appends the row's spans, and leaves its first_span as the place of the first.
void plan_row(const Contract& contract, const Method& method, PathRow& row, PathNotes& notes,
              std::vector<Span>& spans);

/// The time of a dated row.
class Life {
 public:
  virtual ~Life() = default;

  /// As Schedule::add_spans. A later call replaces what this one made.
  virtual void add_spans(const Schedule& schedule, std::vector<Span>& spans, u32 parts) = 0;
  /// Terms with the carry and the vol that a rare path meets in the row's span at this place.
  [[nodiscard]] virtual const Terms& terms_in(std::size_t span) const = 0;
};

/// The rest of plan_row, for a row that has its key, its first_span and its payoff. A flat row has no `life`.
void plan_course(const Contract& contract, const Method& method, const Market& market, const Course& course,
                 Life* life, PathRow& row, PathNotes& notes, std::vector<Span>& spans);

Reading reading_of(const Contract& contract, const Method& method, const PathRow& row,
                   const PathNotes& notes);

/// The steps that a row's first `samples` take, its check's too.
double steps_taken(const PathRow& row, std::span<const Span> spans, u64 samples);

}  // namespace furrow::jobs::price
