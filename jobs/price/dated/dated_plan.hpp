// How the engine simulates one case of a dated row. It depends on that case and the method alone.
#pragma once

#include "price/dated/book.hpp"
#include "price/dated/vol_pool.hpp"
#include "price/engine/plan.hpp"
#include "price/solver.hpp"

namespace furrow::jobs::price {

struct DatedPlan {
  DatedRow row;  ///< Its first span is 0, and it has no samples and no strips of tables yet.
  PathNotes notes;
  std::vector<Span> spans;
  std::vector<Period> periods;
  Array<SharedVols, vol_tables> tables;
};

DatedPlan plan_dated(const Case& own, const Method& method);

/// Whether the pass's rho is by a dividend of today, which only moves the spot.
bool bumps_todays_cash(const Case& own);

}  // namespace furrow::jobs::price
