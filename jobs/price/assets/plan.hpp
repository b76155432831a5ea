// How the kernels simulate one case. It depends on that case and the method alone.
#pragma once

#include "price/assets/calendar.hpp"
#include "price/assets/row.hpp"
#include "price/assets/spread.hpp"
#include "price/solver.hpp"

namespace furrow::jobs::price::multi {

/// What the reading of a row's tally needs, and the kernels do not.
struct RowNotes {
  double scale;      ///< The largest amount that its terms name, in today's money.
  double path_size;  ///< About what a path that pays adds.
  double jump;
  double deviation;
  double tail_deviation;
  double bias_per_gap;
  double between_dates;  ///< The most that an American gains between the dates on which it is tried.
  double steps;          ///< Of all assets on one path, at level 0.
  u32 kernel;
  bool is_singular;
};

/// Its places in the book's lists are from 0, and AssetTerms' tables are places in `tables`.
struct Plan {
  AssetRow row{};
  RowNotes notes{};
  std::vector<Period> periods;
  std::vector<Leg> legs;
  std::vector<AssetTerms> assets;
  std::vector<double> matrices;
  std::vector<u32> knots;
  std::vector<std::shared_ptr<const LocalVols>> tables;
};

Plan plan_of(const Case& own, const Method& method);

// Its parts, in their order.

/// The periods' times, the legs, the assets and the matrices.
void plan_market(const Case& own, std::span<const Stop> stops, bool has_greeks, bool steady, Plan& plan);
void plan_steps(const Contract& contract, const Method& method, const IndexSpread& spread, Plan& plan);
void plan_note(const Contract& contract, const IndexSpread& spread, Plan& plan);
void plan_exercise(const Case& own, const Method& method, const IndexSpread& spread, Plan& plan);

/// Of one asset on one path.
u64 steps_of(std::span<const Period> periods, const Grid& grid);

}  // namespace furrow::jobs::price::multi
