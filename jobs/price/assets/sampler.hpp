// The normals of a batch of paths on several assets.
#pragma once

#include "price/assets/row.hpp"
#include "price/engine/pseudo_sampler.hpp"

namespace furrow::jobs::price::multi {

/// Its Philox blocks are numbered as those of the one-asset engine.
class PseudoNormals {
 public:
  FURROW_BATCHED PseudoNormals(const AssetBook& book, u64 key) : table_(book.normals), key_(key) {}

  /// Goes to the paths of the batch with this number, or to their antithetic twins.
  FURROW_BATCHED void start(u64 batch, bool mirrored = false) {
    batch_ = batch;
    blocks_ = 0;
    has_spare_ = false;
    mirror_ = mirrored ? 1U << 31 : 0;
  }

  FURROW_BATCHED Batch normals() {
    has_spare_ = !has_spare_;
    Words words = spare_;
    if (has_spare_) draw_block(key_, batch_, blocks_++, words, spare_);
    return normals_of(words);
  }

  FURROW_BATCHED Array<Batch, 2> two_normals() {
    Words first;
    Words second;
    draw_block(key_, batch_, blocks_++, first, second);
    return {{normals_of(first), normals_of(second)}};
  }

  [[nodiscard]] FURROW_BATCHED Batch normals_of(const Words& words) const {
    return each([table = table_, mirror = mirror_](u32 word) { return table(word ^ mirror); }, words);
  }

 private:
  NormalTable table_;
  u64 key_;
  u64 batch_ = 0;
  u32 blocks_ = 0;
  u32 mirror_ = 0;
  bool has_spare_ = false;
  Words spare_{};
};

/// With Sobol points, a path's first normals are the coordinates of one, in the order that they are drawn. A
/// batch is then one point in each replicate.
class Sampler {
 public:
  FURROW_BATCHED Sampler(const AssetBook& book, u64 key, bool may_take_points = true)
      : rest_(book, key), tables_(may_take_points ? book.tables : SobolTables{}), key_(key) {}

  FURROW_BATCHED void start(u64 batch, bool mirrored = false) {
    rest_.start(batch, mirrored);
    point_ = static_cast<u32>(batch);
    dimension_ = tables_.directions == nullptr ? SobolTables::dimensions : 0;
  }

  FURROW_BATCHED Batch normals() {
    if (dimension_ == SobolTables::dimensions) return rest_.normals();
    const u32 dimension = dimension_++;
    return rest_.normals_of(scrambled(key_, dimension, tables_.word(dimension, point_)));
  }

 private:
  FURROW_CALLED static Words scrambled(u64 key, u32 dimension, u32 word) {
    return each(
        [=](u32 replicate) {
          const RandomWords keys = philox(1, key, u64{dimension} << 32 | replicate);
          return Scrambler(keys[0], keys[1])(word);
        },
        path_numbers());
  }

  PseudoNormals rest_;
  SobolTables tables_;
  u64 key_;
  u32 point_ = 0;
  u32 dimension_ = 0;
};

}  // namespace furrow::jobs::price::multi
