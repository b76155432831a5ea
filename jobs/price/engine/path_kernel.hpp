// The engine's kernel: a unit is some batches of one row, and takes a warp.
#pragma once

#include "price/engine/batch_sums.hpp"
#include "price/engine/sobol_sampler.hpp"
#include "price/engine/walk.hpp"

namespace furrow::jobs::price {

struct PathBook {
  const Seat* seats;
  const PathRow* rows;
  const Span* spans;
  SobolTables tables;
  TallyLayout layout;
  u64 samples;  ///< Of a row, in all replicates. A sample is a path, or a path and its twin.
  u32 twins;    ///< Paths in a sample.
};

/// A Seat's.
FURROW_INLINE constexpr u32 kernel_number(u32 model, bool bridged) { return 2 * model + (bridged ? 1 : 0); }

/// `Bridged`: it takes the payoffs that watch the price all the time, and otherwise all the others.
template <class Model, bool Bridged, class Sampler, bool Greeks>
struct PathKernel {
  static constexpr bool by_warp = true;

  PathBook book;

  FURROW_BATCHED void operator()(Unit unit, SharedTally tally, const RecordSink& records) const {
    const Seat seat = book.seats[unit.group];
    if (seat.kernel != kernel_number(AnyModel::place_of<Model>, Bridged)) return;
    const PathRow& row = book.rows[seat.place];
    const u64 first = row.units.samples_before(unit.index);
    const u64 samples = lesser(book.samples, row.units.samples_before(unit.index + 1)) - first;
    const u32 level = row.levels.of(first);
    const bool is_checked =
        row.check == Grid::coarse_check ||
        (row.check == Grid::fine_check && unit.index % PathRow::units_per_fine_check == 0);

    BatchSums<Greeks> sums;
    for (u32 set = 0; set < (is_checked ? 2U : 1U); ++set) {
      if (set == 0 || level >= row.levels.first_checked) {
        sums.clear();
        simulate(row, row.grid(level, set == 0 ? Grid::price : row.check), first, samples, sums);
      }
      const SharedTally own = tally.from(set * book.layout.words());
      if (Warp::member() == 0) own.add(TallyLayout::paths, samples * book.twins);
      if (!sums.add_to(own, row, {book.layout.series, Sampler::replicates}, samples / batch_paths))
        records.report_fault();
    }
  }

 private:
  FURROW_BATCHED void simulate(const PathRow& row, const Grid& grid, u64 first, u64 samples,
                               BatchSums<Greeks>& sums) const {
    const u64 key = row.key + grid.use;
    if constexpr (Sampler::replicates == 1) {
      Sampler sampler(key);
      simulate(row, grid, first, samples, sampler, sums);
    } else {
      Array<u32, 2> normals{};
      for (u32 span = row.first_span; span < row.first_span + row.spans; ++span) {
        const Grid::Cut cut = grid.cut(book.spans[span]);
        normals[price_factor] += cut.legs;
        if (Model::has_own_factor) normals[model_factor] += cut.legs * cut.steps;
      }
      SobolBridge bridge(key, normals, book.tables);
      Sampler sampler(key, bridge);
      simulate(row, grid, first, samples, sampler, sums);
    }
  }

  FURROW_BATCHED void simulate(const PathRow& row, const Grid& grid, u64 first, u64 samples, Sampler& sampler,
                               BatchSums<Greeks>& sums) const {
    const auto walks = static_cast<u32>(blocks_for(samples, batch_paths)) * book.twins;
    for (u32 walk = 0; walk < walks; ++walk) {
      const u32 batch = book.twins == 1 ? walk : walk / 2;
      const bool mirrored = book.twins != 1 && walk % 2 != 0;
      sampler.start(first / batch_paths + batch, mirrored);
      const Sample<Greeks> sample =
          row.payoff.choose([&]<class Payoff>(const Payoff& payoff) -> Sample<Greeks> {
            if constexpr (Payoff::is_bridged == Bridged) {
              Walk<Model, Payoff, Greeks> paths(row, payoff);
              for (u32 span = 0; span < row.spans; ++span)
                paths.cross(book.spans[row.first_span + span], grid, sampler);
              return paths.sample();
            } else {
              __builtin_unreachable();
            }
          });
      if (book.twins != 1 && !mirrored) {
        sums.keep_twin(sample);
      } else {
        sums.add(sample, mirrored, samples - u64{batch} * batch_paths, row.has_control);
      }
    }
  }
};

/// The kernels take long to compile, so each model has files of its own that define this.
template <class Model>
Kernel bind_paths(const Device& device, const PathBook& book, bool bridged);

}  // namespace furrow::jobs::price
