// What a run tests. A group is one engine's values of one distribution, or its raw words for the tests of
// order.
#pragma once

#include "furrow/options.hpp"
#include "rngtest/distribution.hpp"

namespace furrow::jobs::rngtest {

struct Case {
  std::string engine;
  const CurandEngine* curand;  ///< Null for furrow's generator and for a file.
  Distribution distribution;

  [[nodiscard]] bool is_quasi() const { return curand != nullptr && curand->is_quasi; }
  [[nodiscard]] bool tests_order() const {
    return distribution.family == Family::words && distribution.format == Format::whole;
  }
};

/// A case's samples are one stream, cut into first-level tests. A quasi-random engine has a stream, or
/// dimension, for each first-level test of a set.
struct Suite {
  static constexpr u64 block_values = u64{1} << 20;
  /// Enough to repay seeding a generator.
  static constexpr u64 unit_blocks = 32;
  static constexpr u64 plotted_pairs = 1000;

  u64 seed;
  u64 first_level_tests;
  u64 second_level_tests;
  bool plots;
  u64 size = 0;
  std::vector<u32> file{};  ///< Filled up to whole draws.
  std::vector<Case> cases{};

  explicit Suite(Options& options);

  [[nodiscard]] u64 tests() const { return first_level_tests * second_level_tests; }
  [[nodiscard]] u64 tally_words() const;
  [[nodiscard]] u64 dimensions(const Case& tested) const { return tested.is_quasi() ? first_level_tests : 1; }
  /// These count places in one dimension's stream.
  [[nodiscard]] u64 stream_length(const Case& tested) const { return size * tests() / dimensions(tested); }
  [[nodiscard]] u64 block_length(const Case& tested) const {
    return block_values / dimensions(tested) / 4 * 4;
  }
  [[nodiscard]] u64 unit_length(const Case& tested) const { return unit_blocks * block_length(tested); }
};

std::vector<Option> suite_options();

}  // namespace furrow::jobs::rngtest
