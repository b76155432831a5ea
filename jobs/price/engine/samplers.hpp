// The random numbers of a batch of paths. docs/methods.md says how they are numbered.
#pragma once

#include "price/engine/move.hpp"
#include "price/engine/sobol_table.hpp"
#include "price/tally.hpp"

namespace furrow::jobs::price {

/// What all the batches of a unit share.
struct Stream {
  u64 key;
  Array<u32, 2> normals;  ///< How many of each factor a path takes, where that is known.
  SobolTables tables;
};

class PseudoSampler {
 public:
  static constexpr u32 replicates = 1;

  FURROW_BATCHED explicit PseudoSampler(const Stream& stream) : key_(stream.key) {}

  /// Goes to the paths of the batch with this number, or to their antithetic twins.
  FURROW_BATCHED void start(u64 batch, bool mirrored) {
    batch_ = batch;
    blocks_ = 0;
    has_spare_ = false;
    mirror_ = mirrored ? ~0U : 0;
  }

  FURROW_BATCHED Batch normals(Factor /*factor*/ = price_factor) {
    const Words words = next_words();
    Batch values;
    across<held_pairs>([in = words.items, out = values.items, flip = mirror_ & sign_bits](int pair) {
      const NormalPair<double> normals = quick::normal_pair(in[pair], in[pair + held_pairs] ^ flip);
      out[pair] = normals.radius * normals.first;
      out[pair + held_pairs] = normals.radius * normals.second;
    });
    return values;
  }

  FURROW_BATCHED Batch uniforms() { return uniforms_of(next_words()); }

 protected:
  [[nodiscard]] FURROW_BATCHED Batch uniforms_of(const Words& words) const {
    return each([](u32 word, u32 mirror) { return uniform(word ^ mirror); }, words, mirror_);
  }
  [[nodiscard]] FURROW_BATCHED u32 mirror() const { return mirror_; }

 private:
  static constexpr u32 sign_bits = 3U << 22;
  static constexpr int block_bits = 24;

  /// A Philox block serves a pair of paths twice. The row's key goes in the counter, so that the round keys
  /// are constants and take no registers.
  FURROW_BATCHED Words next_words() {
    has_spare_ = !has_spare_;
    if (!has_spare_) return spare_;
    Words words;
    across<held_pairs>(
        [now = words.items, later = spare_.items, key = key_, batch = batch_, block = blocks_++](int pair) {
          const u64 first = (batch * (batch_paths / 2) + path_at(pair)) << block_bits;
          const RandomWords made = philox(0, key, first >> 32 << 32 | (static_cast<u32>(first) + block));
          now[pair] = made[0];
          now[pair + held_pairs] = made[1];
          later[pair] = made[2];
          later[pair + held_pairs] = made[3];
        });
    return words;
  }

  u64 key_;
  u64 batch_ = 0;
  u32 blocks_ = 0;
  u32 mirror_ = 0;
  bool has_spare_ = false;
  Words spare_{};
};

/// Scrambled Sobol points: a batch is one point in each replicate. A Brownian bridge gives the best
/// dimensions to the path's coarsest features, and pseudo-random numbers serve for the finest.
class SobolSampler : private PseudoSampler {
 public:
  static constexpr u32 replicates = sobol_replicates;
  static_assert(replicates == batch_paths);

  /// The stretches of steps whose normals are not drawn yet, but whose sum is. They are apart from the
  /// sampler, since a GPU keeps an object in memory if any of it is indexed.
  struct Stack {
    static constexpr int depth = 21;  // Enough for four times most_steps.
    Array<Batch, 2 * depth> sums;
    Array<u64, 2 * depth> nodes_and_steps;
  };

  FURROW_BATCHED SobolSampler(const Stream& stream, Stack& stack)
      : PseudoSampler(stream), stream_(stream), stack_(stack) {
    across<held_paths>([first = first_keys_.items, second = second_keys_.items, key = stream.key](int place) {
      const RandomWords keys = philox(1, key, path_at(place));
      first[place] = keys[0];
      second[place] = keys[1];
    });
  }

  FURROW_BATCHED void start(u64 batch, bool mirrored) {
    PseudoSampler::start(batch, mirrored);
    point_ = static_cast<u32>(batch);
    left_ = stream_.normals;
    tops_ = {0, Stack::depth};
    // A path of one leg has dimensions to spare.
    spare_dimension_ = left_[price_factor] == 1 && left_[model_factor] == 0 ? 1 : spare_dimensions_end;
  }

  FURROW_BATCHED Batch normals(Factor factor = price_factor) {
    if (left_[factor] == 0) return PseudoSampler::normals();
    // Node 0 sets the sum of all steps. Node n then splits a stretch into those of the nodes 2n and 2n + 1.
    const bool is_first = left_[factor]-- == stream_.normals[factor];
    int& top = tops_[factor];
    Batch sum = is_first ? all_paths(0) : stack_.sums[--top];
    const u64 stretch = is_first ? stream_.normals[factor] : stack_.nodes_and_steps[top];
    auto node = static_cast<u32>(stretch >> 32);
    auto steps = static_cast<u32>(stretch);
    while (node == 0 || steps > 1) {
      const Batch normal = normals_in(stream_.normals[model_factor] == 0 ? node : 2 * node + factor);
      if (node == 0) {
        sum = root(static_cast<double>(steps)) * normal;
        node = 1;
        continue;
      }
      const Split split = stream_.tables.split(steps);
      const Batch early = fma(split.share, sum, split.deviation * normal);
      stack_.sums[top] = sum - early;
      stack_.nodes_and_steps[top++] = u64{2 * node + 1} << 32 | (steps - steps / 2);
      sum = early;
      node *= 2;
      steps /= 2;
    }
    return sum;
  }

  FURROW_BATCHED Batch uniforms() {
    if (spare_dimension_ == spare_dimensions_end) return PseudoSampler::uniforms();
    return uniforms_of(words_in(spare_dimension_++));
  }

 private:
  static constexpr u32 spare_dimensions_end = 3;

  [[nodiscard]] FURROW_BATCHED Words words_in(u32 dimension) const {
    return each([](u32 first_key, u32 second_key, u32 salt,
                   u32 word) { return Scrambler(first_key + salt, second_key)(word); },
                first_keys_, second_keys_, dimension * 0x9e3779b9U, stream_.tables.word(dimension, point_));
  }

  FURROW_BATCHED Batch normals_in(u32 dimension) {
    if (dimension >= SobolTables::dimensions) return PseudoSampler::normals();
    return each([](u32 word, u32 flip) { return quick::inverse_normal(word ^ flip); }, words_in(dimension),
                mirror());
  }

  Stream stream_;
  Stack& stack_;
  Words first_keys_;
  Words second_keys_;
  u32 point_ = 0;
  u32 spare_dimension_ = 0;
  Array<u32, 2> left_{};
  Array<int, 2> tops_{};
};

}  // namespace furrow::jobs::price
