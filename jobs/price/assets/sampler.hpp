// The normals of a batch of paths on several assets.
#pragma once

#include "price/engine/pseudo_sampler.hpp"
#include "price/engine/sobol_table.hpp"

namespace furrow::jobs::price::multi {

/// Given tables, a path's first normals are the coordinates of a scrambled Sobol point, in the order that they
/// are drawn. A batch is then one point in each replicate.
class Sampler {
 public:
  FURROW_BATCHED explicit Sampler(u64 key, const SobolTables& tables = {})
      : rest_(key), tables_(tables), key_(key) {}

  FURROW_BATCHED void start(u64 batch, bool mirrored = false) {
    rest_.start(batch, mirrored);
    point_ = static_cast<u32>(batch);
    dimension_ = tables_.directions == nullptr ? SobolTables::dimensions : 0;
  }

  FURROW_BATCHED Batch normals() {
    if (dimension_ == SobolTables::dimensions) return rest_.normals();
    const u32 dimension = dimension_++;
    return scrambled_normals(key_, dimension, tables_.word(dimension, point_), rest_.mirror());
  }

 private:
  FURROW_CALLED static Batch scrambled_normals(u64 key, u32 dimension, u32 word, u32 mirror) {
    return each(
        [=](u32 replicate) {
          const RandomWords keys = philox(1, key, u64{dimension} << 32 | replicate);
          return quick::inverse_normal(Scrambler(keys[0], keys[1])(word) ^ mirror);
        },
        path_numbers());
  }

  PseudoSampler rest_;
  SobolTables tables_;
  u64 key_;
  u32 point_ = 0;
  u32 dimension_ = 0;
};

}  // namespace furrow::jobs::price::multi
