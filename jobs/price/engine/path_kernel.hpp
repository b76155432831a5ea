// The engine's kernel: a unit is some batches of one row, and takes a warp.
#pragma once

#include "price/engine/samplers.hpp"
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

/// A unit's sums, for each place in the batch.
template <bool Greeks>
struct BatchSums {
  static constexpr int series = Greeks ? all_series : controlled_series;

  Sample<Greeks> sums;
  Sample<Greeks> squares;
  Batch products = all_paths(0);

  FURROW_BATCHED BatchSums() {
    FURROW_UNROLL
    for (int which = 0; which < series; ++which) sums[which] = squares[which] = products;
  }

  FURROW_BATCHED void add(const Sample<Greeks>& sample, bool has_control) {
    FURROW_UNROLL
    for (int which = 0; which < series; ++which) {
      if (which == control_series && !has_control) continue;
      sums[which] += sample[which];
      squares[which] = fma(sample[which], sample[which], squares[which]);
    }
    if (has_control) products = fma(sample[price_series], sample[control_series], products);
  }

  /// Returns false if they do not fit. A Greek that does not exist may be vast, so the Greeks are capped.
  [[nodiscard]] FURROW_BATCHED bool add_to(SharedTally tally, const PathRow& row, const TallyLayout& layout,
                                           u64 batches) const {
    const auto capped = [](double sum, double bound) { return ::fabs(sum) < bound ? sum : bound; };
    const auto put = [&](const FixedSum& format, double sum, u64 word) {
      if (Warp::member() == 0) format.add(sum, tally.from(word));
    };
    const double square_bound = row.bound * row.bound;
    bool fits = true;
    FURROW_UNROLL
    for (int which = 0; which < series; ++which) {
      if (which == control_series && !row.has_control) continue;
      const double sum_of_squares = total(squares[which]);
      if (which == price_series) fits = Warp::member() != 0 || sum_of_squares < square_bound;
      put(row.sum, capped(total(sums[which]), row.bound), TallyLayout::sum(which));
      put(row.sum_of_squares, capped(sum_of_squares, square_bound), TallyLayout::squares(which));
      for (int place = 0; place < held_paths && layout.replicates > 1; ++place) {
        if (which == price_series) tally.add(layout.replicate_count(path_at(place)), batches);
        row.sum.add(capped(sums[which].items[place], row.bound),
                    tally.from(layout.replicate_sum(path_at(place), which)));
      }
    }
    if (row.has_control)
      put(row.sum_of_squares, capped(total(products), square_bound), TallyLayout::products);
    return fits;
  }
};

template <class Model, class Sampler, bool Greeks>
struct PathKernel {
  static constexpr bool by_warp = true;

  PathBook book;

  FURROW_BATCHED void operator()(Unit unit, SharedTally tally, const RecordSink& records) const {
    const Seat seat = book.seats[unit.group];
    if (seat.kernel != AnyModel::place_of<Model>) return;
    const PathRow& row = book.rows[seat.place];
    const u64 first = unit.index * row.unit_batches * batch_paths;
    const u64 samples = lesser<u64>(book.samples - first, u64{row.unit_batches} * batch_paths);
    const u32 level = row.levels.of(first);
    const bool is_checked =
        row.check == Grid::coarse_check ||
        (row.check == Grid::fine_check && unit.index % PathRow::units_per_fine_check == 0);

    BatchSums<Greeks> sums;
    for (u32 set = 0; set < (is_checked ? 2U : 1U); ++set) {
      if (set == 0 || level >= row.levels.first_checked)
        sums = simulate(row, row.grid(level, set == 0 ? Grid::price : row.check), first, samples);
      const SharedTally own = tally.from(set * book.layout.words());
      if (Warp::member() == 0) own.add(TallyLayout::paths, samples * book.twins);
      if (!sums.add_to(own, row, {book.layout.series, Sampler::replicates}, samples / batch_paths))
        records.report_fault();
    }
  }

 private:
  [[nodiscard]] FURROW_BATCHED BatchSums<Greeks> simulate(const PathRow& row, const Grid& grid, u64 first,
                                                          u64 samples) const {
    Stream stream{row.key + grid.use, {0, 0}, book.tables};
    if constexpr (Sampler::replicates == 1) {
      Sampler sampler(stream);
      return simulate(row, grid, first, samples, sampler);
    } else {
      for (u32 span = row.first_span; span < row.first_span + row.spans; ++span) {
        const Grid::Cut cut = grid.cut(book.spans[span]);
        stream.normals[price_factor] += cut.legs;
        if (Model::has_own_factor) stream.normals[model_factor] += cut.legs * cut.steps;
      }
      typename Sampler::Stack stack;
      Sampler sampler(stream, stack);
      return simulate(row, grid, first, samples, sampler);
    }
  }

  FURROW_BATCHED BatchSums<Greeks> simulate(const PathRow& row, const Grid& grid, u64 first, u64 samples,
                                            Sampler& sampler) const {
    BatchSums<Greeks> sums;
    Sample<Greeks> first_twin;
    const auto walks = static_cast<u32>(blocks_for(samples, batch_paths)) * book.twins;
    for (u32 walk = 0; walk < walks; ++walk) {
      const u32 batch = book.twins == 1 ? walk : walk / 2;
      const bool mirrored = book.twins != 1 && walk % 2 != 0;
      sampler.start(first / batch_paths + batch, mirrored);
      Sample<Greeks> sample = row.payoff.choose([&]<class Payoff>(const Payoff& payoff) {
        Walk<Model, Payoff, Greeks> paths(row, payoff);
        for (u32 span = 0; span < row.spans; ++span)
          paths.cross(book.spans[row.first_span + span], grid, sampler);
        return paths.sample();
      });
      if (book.twins != 1 && !mirrored) {
        first_twin = sample;
        continue;
      }
      // The last batch is computed whole, so that its first paths are those of a larger run.
      const u64 wanted = samples - u64{batch} * batch_paths;
      if (mirrored || wanted < batch_paths) {
        const Mask counts = each([](u32 path, u64 end) { return truth(path < end); }, path_numbers(), wanted);
        FURROW_UNROLL
        for (int which = 0; which < BatchSums<Greeks>::series; ++which)
          sample[which] =
              pick(counts, mirrored ? 0.5 * (sample[which] + first_twin[which]) : sample[which], 0.0);
      }
      sums.add(sample, row.has_control);
    }
    return sums;
  }
};

/// The kernels take long to compile, so each model has files of its own that define this.
template <class Model>
Kernel bind_paths(const Device& device, const PathBook& book);

}  // namespace furrow::jobs::price
