// The random numbers of a batch of paths. docs/methods.md says how they are numbered.
#pragma once

#include "furrow/random.hpp"
#include "price/paths.hpp"

namespace furrow::jobs::price {

/// What a step may draw. The first two are normals that drive the price.
enum Draw : u32 { first_factor, second_factor, model_uniform, product_uniform, product_normal };
inline constexpr u64 draws_per_step = 8;

/// The samples of one unit: `count` of them, from `first` within a replicate.
struct Lane {
  u64 key;
  u32 replicate;
  u64 first;
  u32 count;
  u32 steps;
  u32 factors;
};

using Words = Array<u32, batch>;

class PseudoSampler {
 public:
  struct Tables {};
  static constexpr u32 replicates = 1;

  /// For the batch that starts `offset` samples into the lane, or for its antithetic twin.
  FURROW_INLINE PseudoSampler(Tables /*tables*/, const Lane& lane, u32 offset, bool mirrored)
      : key_(lane.key),
        first_quad_(u64{lane.replicate} << 48 | (lane.first + offset) / 4),
        mirrored_(mirrored) {}

  FURROW_INLINE Batch normals(u32 step, Draw draw) { return normals_at(step * draws_per_step + draw); }

  FURROW_INLINE Batch uniforms(u32 step, Draw draw) {
    Batch values;
    for (int quad = 0; quad < batch / 4; ++quad) {
      const RandomWords words =
          philox(key_, first_quad_ + static_cast<u64>(quad), step * draws_per_step + draw);
      FURROW_UNROLL
      for (int word = 0; word < 4; ++word) values[4 * quad + word] = uniform(words[word] ^ mirror());
    }
    return values;
  }

 protected:
  [[nodiscard]] FURROW_INLINE u32 mirror() const { return mirrored_ ? ~0U : 0; }
  [[nodiscard]] FURROW_INLINE u64 key() const { return key_; }

  [[nodiscard]] FURROW_INLINE Batch normals_at(u64 draw) const {
    const u64 flip = u64{mirrored_} << 63;
    Batch values;
    for (int quad = 0; quad < batch / 4; ++quad) {
      const RandomWords words = philox(key_, first_quad_ + static_cast<u64>(quad), draw);
      FURROW_UNROLL
      for (int half = 0; half < 2; ++half) {
        const NormalPair<double> pair = normal_pair<double>(words[2 * half], words[2 * half + 1]);
        const auto radius = bits_as<double>(bits_as<u64>(pair.radius) ^ flip);
        values[4 * quad + 2 * half] = radius * pair.first;
        values[4 * quad + 2 * half + 1] = radius * pair.second;
      }
    }
    return values;
  }

 private:
  u64 key_;
  u64 first_quad_;
  bool mirrored_;
};

/// Scrambled Sobol points. A Brownian bridge gives their best dimensions to the path's coarsest features, and
/// pseudo-random numbers serve for the finest.
class SobolSampler : private PseudoSampler {
 public:
  static constexpr u32 replicates = 64;
  static constexpr u32 dimensions = 256;
  static constexpr u32 most_steps = 1U << 17;

  struct Tables {
    /// For each dimension, byte of a point's number, and value of that byte: the xor of its direction
    /// numbers, bits reversed.
    const u32* directions;
  };

  FURROW_INLINE SobolSampler(Tables tables, const Lane& lane, u32 offset, bool mirrored)
      : PseudoSampler({}, lane, offset, mirrored),
        tables_(tables),
        lane_(lane),
        point_(static_cast<u32>(lane.first + offset)) {}

  /// The steps of a factor are asked for in order.
  FURROW_INLINE Batch normals(u32 step, Draw draw) {
    if (draw > second_factor) return PseudoSampler::normals(step, draw);
    Array<Stretch, depth>& stack = stretches_[static_cast<int>(draw)];
    int& top = tops_[static_cast<int>(draw)];
    if (step == 0) {
      top = 0;
      stack[0].steps = lane_.steps;
      stack[0].node = 0;
    }
    // Node 0 sets the whole path's sum. Node n then splits a stretch into those of the nodes 2n and 2n + 1.
    while (stack[top].node == 0 || stack[top].steps > 1) {
      Stretch& whole = stack[top];
      const Batch normal = normals_in(whole.node * lane_.factors + draw);
      if (whole.node == 0) {
        const double deviation = sqrt(static_cast<double>(whole.steps));
        for_each_path([&](int path) FURROW_INLINE_LAMBDA { whole.sum[path] = deviation * normal[path]; });
        whole.node = 1;
        continue;
      }
      Stretch& early = stack[++top];
      early.steps = whole.steps / 2;
      early.node = 2 * whole.node;
      const double share = static_cast<double>(early.steps) / whole.steps;
      whole.steps -= early.steps;
      whole.node = early.node + 1;
      const double deviation = sqrt(share * whole.steps);
      Batch part;
      for_each_path([&](int path) FURROW_INLINE_LAMBDA {
        part[path] = fma(share, whole.sum[path], deviation * normal[path]);
      });
      for_each_path([&](int path) FURROW_INLINE_LAMBDA { whole.sum[path] -= part[path]; });
      early.sum = part;
    }
    return stack[top--].sum;
  }

  /// A path of one step has dimensions to spare for these.
  FURROW_INLINE Batch uniforms(u32 step, Draw draw) {
    if (lane_.steps > 1) return PseudoSampler::uniforms(step, draw);
    const Words words = words_in(lane_.factors == 1 ? 1U : u32{draw});
    Batch values;
    for_each_path([&](int path) FURROW_INLINE_LAMBDA { values[path] = uniform(words[path]); });
    return values;
  }

 private:
  static constexpr int depth = 19;  // Enough for most_steps.
  // Draws beyond those of any step.
  static constexpr u64 padding_draws = u64{1} << 32;
  static constexpr u64 scrambling_draws = u64{2} << 32;

  /// Steps whose normals are not drawn yet, but whose sum is.
  struct Stretch {
    Batch sum;
    u32 steps;
    u32 node;
  };

  FURROW_INLINE static u32 reversed(u32 word) {
#ifdef __CUDA_ARCH__
    return __brev(word);
#else
    word = (word >> 1 & 0x55555555) | (word & 0x55555555) << 1;
    word = (word >> 2 & 0x33333333) | (word & 0x33333333) << 2;
    word = (word >> 4 & 0x0f0f0f0f) | (word & 0x0f0f0f0f) << 4;
    return __builtin_bswap32(word);
#endif
  }

  [[nodiscard]] FURROW_INLINE Words words_in(u32 dimension) const {
    const u32* table = tables_.directions + u64{dimension} * 1024;
    const u32 shared =
        table[256 + (point_ >> 8 & 255)] ^ table[512 + (point_ >> 16 & 255)] ^ table[768 + (point_ >> 24)];
    const u32* own = table + (point_ & 255);
    const RandomWords keys = philox(key(), lane_.replicate, scrambling_draws + dimension);
    Words words;
    for_each_path([&](int path) FURROW_INLINE_LAMBDA {
      // Owen's scrambling by a hash (Laine and Karras, 2011): each operation flips a bit by the bits below it
      // alone.
      u32 word = (shared ^ own[path]) + keys[0];
      word ^= word * 0x9e3779b6U;
      word = word * (keys[1] | 1) + keys[2];
      word ^= word * (keys[3] & ~1U);
      word ^= word * 0xbb67ae8aU;
      words[path] = reversed(word) ^ mirror();
    });
    return words;
  }

  [[nodiscard]] FURROW_INLINE Batch normals_in(u32 dimension) const {
    if (dimension >= dimensions) return normals_at(padding_draws + dimension);
    const Words words = words_in(dimension);
    Batch values;
    for_each_path([&](int path) FURROW_INLINE_LAMBDA { values[path] = inverse_normal(words[path]); });
    return values;
  }

  Tables tables_;
  const Lane& lane_;
  u32 point_;
  Array<Array<Stretch, depth>, 2> stretches_;
  Array<int, 2> tops_;
};

}  // namespace furrow::jobs::price
