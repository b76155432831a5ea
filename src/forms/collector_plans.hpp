// Gives each collector of a Monte Carlo function its places: in the tally, a GPU's window, and the scratch.
#pragma once

#include "furrow/form.hpp"

namespace furrow::forms {

inline bool is_histogram(CollectorKind kind) {
  return kind == CollectorKind::histogram || kind == CollectorKind::weighted_histogram;
}

inline bool is_weighted(CollectorKind kind) {
  return kind == CollectorKind::weighted_histogram || kind == CollectorKind::weighted_quantiles;
}

/// Those of one point.
struct CollectorPlans {
  std::vector<detail::CollectorPlan> plans{};
  u64 tally_words = 0;  ///< With the words before the first collector's.
  u64 window_words = 0;
  u64 scratch_words = 0;

  /// Reads the collectors in the functor's bytes. Throws InputError.
  CollectorPlans(std::span<const CollectorMember> members, const std::byte* functor, u64 first_word,
                 u32 octaves);

  void write_to(std::span<const CollectorMember> members, std::byte* functor) const;
};

/// The octaves that quantiles keep unless --quantile-octaves says: fewer where the tallies would be large.
u32 usual_octaves(std::span<const CollectorMember> members, u64 points);

}  // namespace furrow::forms
