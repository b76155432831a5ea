// A few units that every worker computes before it starts. If two get different tallies, their work must not
// be summed, and no hash of sources or options would show that.
#pragma once

#include "run/workers.hpp"

namespace furrow {

/// Has every worker compute the probe units, and returns the hash of what they gave. Throws a SharedFailure
/// unless all get the same, and what rank 0 has `stored`, unless that is 0.
u64 agreed_probe(const Context& context, const Layout& layout, Workers& workers, u64 stored);

}  // namespace furrow
