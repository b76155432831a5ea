// cuRAND's host interface: its generators fill a GPU's memory, or without a GPU, the host's.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "furrow/launch.hpp"

struct curandGenerator_st;

namespace furrow::jobs {

#ifdef FURROW_WITH_CUDA
inline constexpr bool has_curand = true;
#else
inline constexpr bool has_curand = false;
#endif

struct CurandEngine {
  std::string name;
  int type;  ///< A curandRngType.
  bool takes_offset = true;
  bool is_quasi = false;
  bool has_wide_words = false;  ///< Its raw output has 64 bits.
};

const std::vector<CurandEngine>& curand_engines();
/// Throws an InputError in a build without CUDA.
const CurandEngine& curand_engine(std::string_view name);

/// A generator in the legacy ordering, the only one that cuRAND keeps between versions.
class Curand {
 public:
  enum class Output { words, uniform, normal, log_normal, poisson };

  Curand(const CurandEngine& engine, bool on_gpu) : engine_(engine), on_gpu_(on_gpu) {}

  /// Comes before the first values. A quasi-random engine has `dimensions` and no seed. An engine that takes
  /// no offset ignores it.
  void restart(u64 seed, u64 offset, u32 dimensions = 1);

  /// Writes the next `count` values, after the launch's earlier steps. Normals come in even counts. `wide`
  /// asks for doubles or 64-bit words in place of floats or 32-bit words.
  void generate(const Launch& launch, Output output, bool wide, void* values, u64 count, double lambda = 0);

 private:
  struct Destroy {
    void operator()(curandGenerator_st* generator) const;
  };

  const CurandEngine& engine_;
  bool on_gpu_;
  std::unique_ptr<curandGenerator_st, Destroy> generator_;
};

}  // namespace furrow::jobs
