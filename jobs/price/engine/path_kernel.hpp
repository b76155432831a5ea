// The engine's kernel: a unit is some batches of one row, and takes a warp.
#pragma once

#include "price/engine/batch_sums.hpp"
#include "price/engine/sobol_sampler.hpp"
#include "price/engine/walk.hpp"

namespace furrow::jobs::price {

/// Flat rows. dated/book.hpp has the others.
struct PathBook {
  using Row = PathRow;
  static constexpr u32 first_kernel = Seat::flat_paths;

  const Seat* seats;
  const PathRow* rows;
  const Span* spans;
  SobolTables tables;
  TallyLayout layout;
  u64 samples;  ///< Of a row, in all replicates. A sample is a path, or a path and its twin.
  u32 twins;    ///< Paths in a sample.

  [[nodiscard]] FURROW_INLINE static bool takes(const Row& /*row*/) { return true; }
  [[nodiscard]] FURROW_INLINE u64 samples_of(const Row& /*row*/) const { return samples; }

  /// Of the batch with this number.
  template <class Model, bool Bridged, bool Greeks, class Sampler>
  FURROW_BATCHED Sample<Greeks> sample(const Row& row, const Grid& grid, u64 batch, bool mirrored,
                                       Sampler& sampler) const {
    sampler.start(batch, mirrored);
    return row.payoff.choose([&]<class Payoff>(const Payoff& payoff) -> Sample<Greeks> {
      if constexpr (Payoff::is_bridged == Bridged && !std::is_same_v<Payoff, WeightedAveragePayoff>) {
        Walk<Model, Payoff, Today<Greeks, Bridged>> paths(row, payoff, {row.inputs});
        for (u32 span = 0; span < row.spans; ++span) paths.cross(spans[row.first_span + span], grid, sampler);
        return paths.sample();
      } else {
        __builtin_unreachable();
      }
    });
  }
};

/// A Seat's, from its book's first.
FURROW_INLINE constexpr u32 kernel_number(u32 model, bool bridged) { return 2 * model + (bridged ? 1 : 0); }

/// `Bridged`: it takes the payoffs that watch the price all the time, and otherwise all the others. A sampler
/// of 0 replicates takes those of the book's layout.
template <class Model, bool Bridged, class Sampler, bool Greeks, class Book = PathBook>
struct PathKernel {
  static constexpr bool by_warp = true;

  using Row = typename Book::Row;

  Book book;

  FURROW_BATCHED void operator()(Unit unit, SharedTally tally, const RecordSink& records) const {
    const Seat seat = book.seats[unit.group];
    if (seat.kernel != Book::first_kernel + kernel_number(AnyModel::place_of<Model>, Bridged)) return;
    const Row& row = book.rows[seat.place];
    if (!book.takes(row)) return;
    const u32 replicates = Sampler::replicates != 0 ? Sampler::replicates : book.layout.replicates;
    const u64 first = row.units.samples_before(unit.index);
    const u64 samples = lesser(book.samples_of(row), row.units.samples_before(unit.index + 1)) - first;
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
      if (!sums.add_to(own, row, {book.layout.series, replicates}, samples / batch_paths))
        records.report_fault();
    }
  }

 private:
  FURROW_BATCHED void simulate(const Row& row, const Grid& grid, u64 first, u64 samples,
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
      if constexpr (Sampler::replicates == 0) {
        Sampler sampler(key, bridge, book.layout.replicates > 1);
        simulate(row, grid, first, samples, sampler, sums);
      } else {
        Sampler sampler(key, bridge);
        simulate(row, grid, first, samples, sampler, sums);
      }
    }
  }

  FURROW_BATCHED void simulate(const Row& row, const Grid& grid, u64 first, u64 samples, Sampler& sampler,
                               BatchSums<Greeks>& sums) const {
    const auto walks = static_cast<u32>(blocks_for(samples, batch_paths)) * book.twins;
    for (u32 walk = 0; walk < walks; ++walk) {
      const u32 batch = book.twins == 1 ? walk : walk / 2;
      const bool mirrored = book.twins != 1 && walk % 2 != 0;
      const Sample<Greeks> sample = book.template sample<Model, Bridged, Greeks>(
          row, grid, first / batch_paths + batch, mirrored, sampler);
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
