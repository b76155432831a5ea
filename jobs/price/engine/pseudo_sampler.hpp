// The pseudo-random numbers of a batch of paths. docs/methods.md says how they are numbered.
#pragma once

#include "price/engine/number.hpp"

namespace furrow::jobs::price {

/// For a step of a model's own factor.
struct ModelDraws {
  Batch normals;
  Batch uniforms;
};

/// A Philox block serves a pair of paths twice. The row's key goes in the counter, so that the round keys are
/// constants and take no registers.
FURROW_BATCHED void draw_block(u64 key, u64 batch, u32 block, Words& first, Words& second) {
  across<held_pairs>([now = first.items, later = second.items, key, batch, block](int pair) {
    constexpr int block_bits = 24;
    const u64 start = (batch * (batch_paths / 2) + path_at(pair)) << block_bits;
    const RandomWords made = philox(0, key, start >> 32 << 32 | (static_cast<u32>(start) + block));
    now[pair] = made[0];
    now[pair + held_pairs] = made[1];
    later[pair] = made[2];
    later[pair + held_pairs] = made[3];
  });
}

class PseudoSampler {
 public:
  static constexpr u32 replicates = 1;

  FURROW_BATCHED explicit PseudoSampler(u64 key) : key_(key) {}

  /// Goes to the paths of the batch with this number, or to their antithetic twins.
  FURROW_BATCHED void start(u64 batch, bool mirrored) {
    batch_ = batch;
    blocks_ = 0;
    has_spare_ = false;
    mirror_ = mirrored ? ~0U : 0;
  }

  FURROW_BATCHED Batch normals() { return normals_of(next_words()); }

  FURROW_BATCHED Batch uniforms() { return uniforms_of(next_words()); }

  // These two take a whole block.

  FURROW_BATCHED ModelDraws model_draws() {
    Words first;
    Words second;
    next_block(first, second);
    return {normals_of(first), uniforms_of(second)};
  }

  FURROW_BATCHED Array<Batch, 2> two_normals() {
    Words first;
    Words second;
    next_block(first, second);
    return {{normals_of(first), normals_of(second)}};
  }

  [[nodiscard]] FURROW_BATCHED u32 mirror() const { return mirror_; }

 private:
  static constexpr u32 sign_bits = 3U << 22;

  [[nodiscard]] FURROW_BATCHED Batch uniforms_of(const Words& words) const {
    return each([](u32 word, u32 mirror) { return uniform(word ^ mirror); }, words, mirror_);
  }

  [[nodiscard]] FURROW_BATCHED Batch normals_of(const Words& words) const {
    Batch values;
    across<held_pairs>([in = words.items, out = values.items, flip = mirror_ & sign_bits](int pair) {
      const NormalPair<double> normals = quick::normal_pair(in[pair], in[pair + held_pairs] ^ flip);
      out[pair] = normals.radius * normals.first;
      out[pair + held_pairs] = normals.radius * normals.second;
    });
    return values;
  }

  FURROW_BATCHED Words next_words() {
    has_spare_ = !has_spare_;
    if (!has_spare_) return spare_;
    Words words;
    next_block(words, spare_);
    return words;
  }

  FURROW_BATCHED void next_block(Words& first, Words& second) {
    draw_block(key_, batch_, blocks_++, first, second);
  }

  u64 key_;
  u64 batch_ = 0;
  u32 blocks_ = 0;
  u32 mirror_ = 0;
  bool has_spare_ = false;
  Words spare_{};
};

}  // namespace furrow::jobs::price
