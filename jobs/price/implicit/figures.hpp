// From a case's findings on several grids to its price, its Greeks and their errors.
#pragma once

#include "price/implicit/problem.hpp"
#include "price/solver.hpp"

namespace furrow::jobs::price::implicit {

/// Three extrapolations, each from two levels, which are two apart.
inline constexpr u32 least_levels = 5;

/// A case's tally.
class Findings {
 public:
  /// Of the levels that it has room for, it counts those up to the first that is not whole.
  Findings(std::span<const Problem> problems, u32 room, const u64* tally);

  [[nodiscard]] u32 levels() const { return levels_; }
  [[nodiscard]] Finding at(u32 level, std::size_t problem = 0) const;

  /// These need `least_levels`.
  [[nodiscard]] Measured price(const Contract& contract) const;
  /// `bumps` are those of the problems.
  [[nodiscard]] Greeks greeks(const Contract& contract, std::span<const Bump> bumps) const;

 private:
  struct BySpot {
    Measured slope;
    Measured curvature;
  };

  [[nodiscard]] Measured limit_of(const std::function<double(u32 level)>& figure) const;
  [[nodiscard]] double nearness(double cells) const;
  [[nodiscard]] Measured held_price(const Contract& contract) const;
  [[nodiscard]] Measured slope_by(const Contract& contract, const Bump& bump, std::size_t problem) const;
  [[nodiscard]] BySpot by_spot(std::size_t up, double move) const;
  [[nodiscard]] BySpot by_spot(std::span<const Bump> bumps) const;
  void add_spot_greeks(const Contract& contract, std::span<const Bump> bumps, Greeks& greeks) const;
  /// At the spot on the finest grid, over the spot.
  [[nodiscard]] double cell() const;

  std::span<const Problem> problems_;
  const u64* tally_;
  u32 levels_ = 0;
};

}  // namespace furrow::jobs::price::implicit
