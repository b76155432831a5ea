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

Reading reading_of(const Contract& contract, const Method& method, const PathRow& row,
                   const PathNotes& notes);

/// The steps that a row's first `samples` take, its check's too.
double steps_taken(const PathRow& row, std::span<const Span> spans, u64 samples);

}  // namespace furrow::jobs::price
