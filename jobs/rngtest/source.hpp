// Where a case's values come from.
#pragma once

#include <memory>

#include "rngtest/suite.hpp"

namespace furrow::jobs::rngtest {

/// A stream, or one that should be independent of it.
enum class Neighbour { none, seed, option };

class Source {
 public:
  virtual ~Source() = default;

  /// Goes to the first place of a unit.
  virtual void seek(const Case& tested, u64 place) = 0;
  /// Writes the next `length` places, a multiple of 4, of each dimension in turn.
  virtual void read(const Launch& launch, u64 length, void* values) = 0;
};

/// It serves every case of the same engine. `file` is the suite's, in the device's memory.
std::unique_ptr<Source> make_source(const Suite& suite, const Case& tested, Neighbour neighbour,
                                    Device& device, const u32* file);

}  // namespace furrow::jobs::rngtest
