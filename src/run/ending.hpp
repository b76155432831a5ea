// How a call ends on rank 0, and how that becomes every rank's Outcome.
#pragma once

#include "report/console.hpp"
#include "run/context.hpp"

namespace furrow {

struct Ending {
  Json summary;
  Results results;
  std::optional<Fields> result{};  ///< With the types that the summary loses, if the job could be asked.
  bool passed = true;
  std::map<std::string, std::string> files{};  ///< As Outcome::files.
};

/// With room for the rows that the request wants.
inline Results empty_results(const Request& request) {
  return {.most_rows = greater<u64>(request.most_rows, preview_rows)};
}

/// Every rank calls it, and rank 0 calls `end`.
Outcome outcome_of(const Context& context, const std::function<Ending()>& end);

}  // namespace furrow
