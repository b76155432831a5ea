// From the cases to the problems that the kernel solves.
#pragma once

#include "price/implicit/problem.hpp"
#include "price/solver.hpp"

namespace furrow::jobs::price::implicit {

/// Of a case's problems, in order. The first has none. Those of the spot move only the local vols: they come
/// last, as two pairs of up and down.
std::vector<Bump> bumps_of(const Case& own, const Method& method);

struct Plan {
  Plan(const Method& method, u32 count, const CaseAt& case_at);

  std::vector<u32> first_problems{0};  ///< Of each case, and then where the last one's end.
  std::vector<Problem> problems;
  std::vector<Period> periods;
  std::vector<Band> bands;
  std::vector<double> vols;
};

}  // namespace furrow::jobs::price::implicit
