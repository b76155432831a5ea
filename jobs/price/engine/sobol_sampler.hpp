// Scrambled Sobol points for a batch of paths, which is one point in each replicate. A Brownian bridge gives
// the best dimensions to a path's coarsest features, and pseudo-random numbers serve for the finest.
#pragma once

#include "price/engine/pseudo_sampler.hpp"
#include "price/engine/sobol_table.hpp"
#include "price/tally.hpp"

namespace furrow::jobs::price {

static_assert(sobol_replicates == batch_paths);

/// Which normals a path takes: one for each leg, and one for each of the model's own steps.
enum Factor : int { price_factor, model_factor };

/// Makes a path's normals a few steps ahead. A GPU keeps it in memory, and has one copy of its code.
class SobolBridge {
 public:
  /// `normals` is how many of each factor a path takes, where that is known.
  FURROW_BATCHED SobolBridge(u64 key, const Array<u32, 2>& normals, const SobolTables& tables)
      : tables_(tables), normals_(normals), rest_(~key) {
    across<held_paths>([first = first_keys_.items, second = second_keys_.items, key](int place) {
      const RandomWords keys = philox(1, key, path_at(place));
      first[place] = keys[0];
      second[place] = keys[1];
    });
  }

  FURROW_BATCHED void start(u64 batch, bool mirrored) {
    rest_.start(batch, mirrored);
    point_ = static_cast<u32>(batch);
    for (int factor = price_factor; factor <= model_factor; ++factor) {
      stacks_[factor].size = normals_[factor] == 0 ? 0 : 1;
      stacks_[factor].stretches[0] = {0, normals_[factor]};
    }
  }

  /// Makes the factor's next normals, and returns how many.
  FURROW_CALLED int refill(Factor factor) {
    Stack& stack = stacks_[factor];
    if (stack.size == 0) {
      ready_[factor][0] = rest_.normals();
      return 1;
    }
    const Points points = this->points();
    const u32 factors = normals_[model_factor] == 0 ? 1 : 2;
    const auto word_of = [tables = tables_, point = point_](u32 dimension) {
      return tables.word(dimension % SobolTables::dimensions, point);
    };
    const auto normals_at = [&](u32 dimension, u32 word) {
      return dimension < SobolTables::dimensions ? points.normals(dimension, word) : rest_.normals();
    };

    Stretch stretch = stack.stretches[--stack.size];
    Batch sum = stretch.node == 0 ? all_paths(0) : stack.sums[stack.size];
    while (stretch.steps > SobolTables::short_stretch || stretch.node == 0) {
      const u32 dimension = factors * stretch.node + static_cast<u32>(factor);
      const Batch normal = normals_at(dimension, word_of(dimension));
      if (stretch.node == 0) {
        sum = root(static_cast<double>(stretch.steps)) * normal;
        stretch.node = 1;
        continue;
      }
      const Split split = Split::of(stretch.steps);
      const Batch early = fma(split.share, sum, split.deviation * normal);
      stack.sums[stack.size] = sum - early;
      stack.stretches[stack.size++] = {2 * stretch.node + 1, stretch.steps - stretch.steps / 2};
      sum = early;
      stretch = {2 * stretch.node, stretch.steps / 2};
    }

    Batch* ready = ready_[factor].items;
    ready[0] = sum;
    const ListedSplit* splits = tables_.splits + u64{stretch.steps} * SobolTables::short_stretch;
    const auto dimension_of = [=](u32 place) {
      return factors * (stretch.node * splits[place].scale + splits[place].offset) + static_cast<u32>(factor);
    };
    const Spread dimensions(stretch.steps - 1, dimension_of);
    const Spread words(stretch.steps - 1, [&](u32 place) { return word_of(dimension_of(place)); });
    const auto split = [&](u32 place, const Batch& normal) {
      const ListedSplit listed = splits[place];
      const Batch early = fma(listed.split.share, ready[listed.early], listed.split.deviation * normal);
      ready[listed.late] = ready[listed.early] - early;
      ready[listed.early] = early;
    };
    // Two at a time share the loading of the inverse normal's coefficients.
    u32 place = 0;
    for (; place + 2 < stretch.steps; place += 2) {
      const Array<u32, 2> own{{dimensions[place], dimensions[place + 1]}};
      if (greater(own[0], own[1]) >= SobolTables::dimensions) break;
      const Array<Batch, 2> normals = points.two_normals(own, {{words[place], words[place + 1]}});
      split(place, normals[0]);
      split(place + 1, normals[1]);
    }
    for (; place + 1 < stretch.steps; ++place) split(place, normals_at(dimensions[place], words[place]));
    return static_cast<int>(stretch.steps);
  }

  [[nodiscard]] FURROW_BATCHED const Batch& ready(Factor factor, int place) const {
    return ready_[factor][place];
  }
  [[nodiscard]] FURROW_BATCHED bool takes_one_normal() const {
    return normals_[price_factor] == 1 && normals_[model_factor] == 0;
  }
  [[nodiscard]] FURROW_BATCHED Words words(u32 dimension) const {
    return points().words(dimension, tables_.word(dimension, point_));
  }

 private:
  /// Steps whose normals are not made yet, but whose sum is. Node 0 sets the sum of all steps. Node n then
  /// splits a stretch into those of the nodes 2n and 2n + 1.
  struct alignas(8) Stretch {
    u32 node;
    u32 steps;
  };

  struct Stack {
    static constexpr int depth = 17;  // Enough for four times most_steps.
    Array<Batch, depth> sums;
    Array<Stretch, depth> stretches;
    int size;
  };

  /// The batch's scramblings, in registers.
  struct Points {
    Words first_keys;
    Words second_keys;
    u32 mirror;

    [[nodiscard]] FURROW_BATCHED Words words(u32 dimension, u32 plain_word) const {
      return each([](u32 first_key, u32 second_key, u32 salt, u32 word,
                     u32 flip) { return Scrambler(first_key + salt, second_key)(word) ^ flip; },
                  first_keys, second_keys, dimension * 0x9e3779b9U, plain_word, mirror);
    }

    [[nodiscard]] FURROW_BATCHED Batch normals(u32 dimension, u32 plain_word) const {
      const Words own = words(dimension, plain_word);
      return mended(central(own), own);
    }

    [[nodiscard]] FURROW_BATCHED Array<Batch, 2> two_normals(const Array<u32, 2>& dimensions,
                                                             const Array<u32, 2>& plain_words) const {
      const Words first = words(dimensions[0], plain_words[0]);
      const Words second = words(dimensions[1], plain_words[1]);
      Array<Batch, 2> near{{central(first), central(second)}};
      const auto is_either_far = [](u32 one, u32 other) { return truth((is_far(one) | is_far(other)) != 0); };
      if (!any(each(is_either_far, first, second))) return near;
      return {{mended(near[0], first), mended(near[1], second)}};
    }

    FURROW_INLINE static u32 is_far(u32 word) { return word + far_words < 2 * far_words ? 1 : 0; }

    FURROW_BATCHED static Batch central(const Words& words) {
      return each([](u32 word) { return quick::InverseNormal(word).central(); }, words);
    }

    FURROW_BATCHED static Batch mended(const Batch& central, const Words& words) {
      if (!any(each([](u32 word) { return truth(is_far(word) != 0); }, words))) return central;
      return each([](u32 word) { return quick::inverse_normal(word); }, words);
    }
  };

  /// So many at each end hold all that are not central.
  static constexpr u32 far_words = 2100000;

  [[nodiscard]] FURROW_BATCHED Points points() const { return {first_keys_, second_keys_, rest_.mirror()}; }

  SobolTables tables_;
  Array<u32, 2> normals_;
  PseudoSampler rest_;
  Words first_keys_;
  Words second_keys_;
  u32 point_ = 0;
  Array<Stack, 2> stacks_;
  Array<Array<Batch, SobolTables::short_stretch>, 2> ready_;
};

class SobolSampler {
 public:
  static constexpr u32 replicates = sobol_replicates;

  FURROW_BATCHED SobolSampler(u64 key, SobolBridge& bridge) : bridge_(bridge), rest_(key) {}

  FURROW_BATCHED void start(u64 batch, bool mirrored) {
    bridge_.start(batch, mirrored);
    rest_.start(batch, mirrored);
    next_ = ends_ = {0, 0};
    // A path of one leg has dimensions to spare.
    spare_dimension_ = bridge_.takes_one_normal() ? 1 : spare_dimensions_end;
  }

  FURROW_BATCHED Batch normals(Factor factor = price_factor) {
    if (next_[factor] == ends_[factor]) {
      ends_[factor] = bridge_.refill(factor);
      next_[factor] = 0;
    }
    return bridge_.ready(factor, next_[factor]++);
  }

  FURROW_BATCHED Array<Batch, 2> two_normals() { return {{normals(), normals()}}; }

  FURROW_BATCHED ModelDraws model_draws() { return {normals(model_factor), rest_.uniforms()}; }

  FURROW_BATCHED Batch uniforms() {
    if (spare_dimension_ == spare_dimensions_end) return rest_.uniforms();
    return each([](u32 word) { return uniform(word); }, bridge_.words(spare_dimension_++));
  }

 private:
  static constexpr u32 spare_dimensions_end = 3;

  SobolBridge& bridge_;
  PseudoSampler rest_;
  Array<int, 2> next_{};
  Array<int, 2> ends_{};
  u32 spare_dimension_ = 0;
};

}  // namespace furrow::jobs::price
