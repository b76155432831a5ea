#pragma once

#include "furrow/kernel.hpp"

namespace furrow::chain {

struct Group {
  u64 stages;
  u64 words;            ///< A sum for each stage, any that stay zero, and last a count of units.
  u64 first_parameter;  ///< It has one for each stage.
};

/// Each unit adds its index to its stage's sum, times one more than the stage's parameter.
struct WeightedSums {
  const Group* groups;
  u64 stage_units;
  const double* weights;

  FURROW_INLINE void operator()(Unit unit, SharedTally tally, const RecordSink& /*records*/) const {
    const Group group = groups[unit.group];
    const u64 stage = unit.index / stage_units;
    const double weight = stage == 0 ? 0 : weights[group.first_parameter + stage];
    tally.add(stage, unit.index * (static_cast<u64>(weight) + 1));
    tally.add(group.words - 1, 1);
  }
};

}  // namespace furrow::chain
