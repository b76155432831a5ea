// Joins the work of a job's parts, which may overlap.
#pragma once

#include "work/stored_work.hpp"

namespace furrow {

struct PartWork {
  StoredWork work{};
  bool is_share = true;  ///< False for a whole run, which may hold an earlier merge of the others.
  bool is_exact = true;  ///< Its tallies are, bit for bit, what today's job gives anywhere.
};

/// Two parts, by their places, that have other tallies for the same units of a group.
struct Disagreement {
  std::size_t first;
  std::size_t second;
  u64 group;
};

std::optional<Disagreement> find_disagreement(std::span<const PartWork> parts);

struct Combined {
  StoredWork work;
  std::vector<bool> is_used;  ///< For each part, whether any of its tallies went in.
};

/// A tally cannot be cut. So where two overlap, either both are added and the overlap becomes a surplus, or
/// one is left out, whichever leaves less to compute. That is never more than the overlap.
Combined combine(std::span<const PartWork> parts, const Layout& layout);

}  // namespace furrow
