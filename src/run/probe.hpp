// A few units that every worker computes before it starts. If two get different tallies, their work must not
// be summed, and no hash of sources or options would show that.
#pragma once

#include "run/layout.hpp"
#include "run/tally_list.hpp"

namespace furrow {

inline constexpr std::string_view likely_causes =
    "Likely causes: two random draws in one statement, whose order is the compiler's choice; the standard "
    "library's "
    "exp, log or sin in place of furrow's; a file or a library that the job reads for itself, and that has "
    "changed";

/// None where the tallies need not agree, or the job is there to find a device that differs. The choice is
/// part of the stored format.
RangeSet probe_units(const Layout& layout);

/// Never 0.
u64 hash_of_probe(const TallyList& tallies, std::span<const Record> sorted);

}  // namespace furrow
