// Which shards and parts a merge still needs. A merged run remembers that for the next merge.
#pragma once

#include "run/parts.hpp"

namespace furrow {

class MissingParts {
 public:
  /// The merge of `parts` has the work on the units `covered` of `task`.
  MissingParts(const std::vector<Part>& parts, const Task& task, const RangeSet& covered);

  /// `merged` in the merged run's history.
  [[nodiscard]] Json stored() const;
  void warn(const Log& log) const;

  /// The shards of one number, or the parts of one split.
  struct Siblings {
    u64 count = 0;
    bool are_parts = false;
    std::string split{};
    std::set<u64> finished{};
    std::set<u64> begun{};
    bool lack_source = false;  ///< The run that was split had work, and has not been merged.
  };

 private:
  /// By the key of their kind, count and split.
  std::map<std::string, Siblings> siblings_;
  /// The keys of those of which this merge was given one. The others are known from earlier merges.
  std::set<std::string> given_;
};

}  // namespace furrow
