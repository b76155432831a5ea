// A unit's sums, for each place in the batch, and their way into a tally.
#pragma once

#include "price/engine/path_row.hpp"
#include "price/tally.hpp"

namespace furrow::jobs::price {

/// A value of each series for each path, in today's money.
template <bool Greeks>
using Sample = Array<Batch, Greeks ? all_series : controlled_series>;

/// A GPU keeps it in memory, which leaves the registers to the paths.
template <bool Greeks>
class BatchSums {
 public:
  FURROW_BATCHED void clear() {
    products_ = all_paths(0);
    for (int which = 0; which < series; ++which) sums_[which] = squares_[which] = products_;
  }

  FURROW_BATCHED void keep_twin(const Sample<Greeks>& sample) { twin_ = sample; }

  /// Takes the first `wanted` paths. A last batch is computed whole, so that they are those of a larger run.
  FURROW_BATCHED void add(const Sample<Greeks>& sample, bool has_twin, u64 wanted, bool has_control) {
    if (!has_twin && wanted >= batch_paths) return add(sample, has_control);
    const Mask counts = each([](u32 path, u64 end) { return truth(path < end); }, path_numbers(), wanted);
    Sample<Greeks> counted;
    FURROW_UNROLL
    for (int which = 0; which < series; ++which)
      counted[which] = pick(counts, has_twin ? 0.5 * (sample[which] + twin_[which]) : sample[which], 0.0);
    add(counted, has_control);
  }

  /// Returns false if they do not fit. A Greek that does not exist may be vast, so the Greeks are capped.
  [[nodiscard]] FURROW_CALLED bool add_to(SharedTally tally, const PathRow& row, TallyLayout layout,
                                          u64 batches) const {
    const auto capped = [](double sum, double bound) { return ::fabs(sum) < bound ? sum : bound; };
    const auto put = [&](const FixedSum& format, double sum, u64 word) {
      if (Warp::member() == 0) format.add(sum, tally.from(word));
    };
    const double square_bound = row.bound * row.bound;
    bool fits = true;
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int which = 0; which < series; ++which) {
      if (which == control_series && !row.has_control) continue;
      const double sum_of_squares = total(squares_[which]);
      if (which == price_series) fits = Warp::member() != 0 || sum_of_squares < square_bound;
      put(row.sum, capped(total(sums_[which]), row.bound), TallyLayout::sum(which));
      put(row.sum_of_squares, capped(sum_of_squares, square_bound), TallyLayout::squares(which));
      for (int place = 0; place < held_paths && layout.replicates > 1; ++place) {
        if (which == price_series) tally.add(layout.replicate_count(path_at(place)), batches);
        row.sum.add(capped(sums_[which].items[place], row.bound),
                    tally.from(layout.replicate_sum(path_at(place), which)));
      }
    }
    if (row.has_control)
      put(row.sum_of_squares, capped(total(products_), square_bound), TallyLayout::products);
    return fits;
  }

 private:
  static constexpr int series = Greeks ? all_series : controlled_series;

  FURROW_BATCHED void add(const Sample<Greeks>& sample, bool has_control) {
    FURROW_UNROLL
    for (int which = 0; which < series; ++which) {
      if (which == control_series && !has_control) continue;
      sums_[which] += sample[which];
      squares_[which] = fma(sample[which], sample[which], squares_[which]);
    }
    if (has_control) products_ = fma(sample[price_series], sample[control_series], products_);
  }

  Sample<Greeks> sums_;
  Sample<Greeks> squares_;
  Batch products_;
  Sample<Greeks> twin_;
};

}  // namespace furrow::jobs::price
