// A unit's sums, and their way into a tally.
#pragma once

#include "price/assets/row.hpp"

namespace furrow::jobs::price::multi {

/// A row has too many Greeks to keep their sums for each place in the batch, so each batch's are added up at
/// once. They are taken by paths and not by antithetic pairs, which can only widen their errors.
template <bool Greeks>
class UnitSums {
 public:
  FURROW_BATCHED UnitSums(const AssetRow& row, const AssetBook& book) : row_(row), book_(book) {}

  FURROW_BATCHED void clear() {
    prices_ = squares_ = all_paths(0);
    for (int series = 0; Greeks && series < static_cast<int>(row_.greek_series); ++series)
      greeks_[series] = {};
  }

  /// The next batch counts with its first `wanted` paths. A last one is computed whole, so that they are
  /// those of a larger run.
  FURROW_BATCHED void expect(u64 wanted, bool mirrored) {
    const double share = book_.twins == 1 ? 1 : 0.5;
    weights_ = each([=](u32 path) { return quick::either(path < wanted, share, 0.0); }, path_numbers());
    is_mirrored_ = mirrored;
  }

  FURROW_BATCHED void add_price(const Batch& price) {
    sample_ = is_mirrored_ ? fma(weights_, price, sample_) : weights_ * price;
    if (book_.twins != 1 && !is_mirrored_) return;
    prices_ += sample_;
    squares_ = fma(sample_, sample_, squares_);
  }

  // NOLINTNEXTLINE(performance-unnecessary-value-param): by value, a GPU passes it in registers.
  FURROW_CALLED void add_greek(u32 series, Batch values) {
    const Batch weighted = weights_ * values;
    Moments& own = greeks_[static_cast<int>(series)];
    own.sum += total(weighted);
    own.squares += total(weighted * values);
  }

  /// Returns false if the price does not fit. A Greek that does not exist may be vast, so they are capped.
  [[nodiscard]] FURROW_CALLED bool add_to(SharedTally tally, u32 set, u64 samples) const {
    const TallyLayout layout = book_.layout;
    const SharedTally own = tally.from(set * layout.words());
    const double square_bound = row_.bound * row_.bound;
    const auto capped = [](double sum, double bound) { return ::fabs(sum) < bound ? sum : bound; };
    const auto put = [&](const Moments& moments, SharedTally place) {
      row_.sum.add(capped(moments.sum, row_.bound), place);
      row_.sum_of_squares.add(capped(moments.squares, square_bound), place.from(FixedSum::words));
    };
    for (int place = 0; place < held_paths && layout.replicates > 1; ++place) {
      own.add(layout.replicate_count(path_at(place)), samples / batch_paths);
      row_.sum.add(capped(prices_.items[place], row_.bound),
                   own.from(layout.replicate_sum(path_at(place), price_series)));
    }
    const Moments price{total(prices_), total(squares_)};
    if (Warp::member() != 0) return true;
    own.add(TallyLayout::paths, samples * book_.twins);
    put(price, own.from(TallyLayout::sum(price_series)));
    for (u32 series = 0; Greeks && series < row_.greek_series; ++series)
      put(greeks_[static_cast<int>(series)], tally.from(row_.greek_word(layout, set, series)));
    return price.squares < square_bound;
  }

 private:
  struct Moments {
    double sum;
    double squares;
  };

  const AssetRow& row_;
  const AssetBook& book_;
  bool is_mirrored_ = false;
  Batch weights_;
  Batch sample_;
  Batch prices_;
  Batch squares_;
  Array<Moments, Greeks ? GreekSeries::most : 1> greeks_;
};

/// Prices a unit's paths, and those of its check. walk(grid, sampler, batch, sums) takes one batch.
template <bool Greeks, class Sampler, class Walk>
FURROW_BATCHED void price_unit(const AssetBook& book, const AssetRow& row, u64 unit, SharedTally tally,
                               const RecordSink& records, const Walk& walk) {
  const u64 first = row.units.samples_before(unit);
  const u64 samples = lesser(row.samples, row.units.samples_before(unit + 1)) - first;
  const u32 level = row.levels.of(first);
  const bool is_checked = row.check == Grid::coarse_check ||
                          (row.check == Grid::fine_check && unit % PathRow::units_per_fine_check == 0);
  UnitSums<Greeks> sums(row, book);
  for (u32 set = 0; set < (is_checked ? 2U : 1U); ++set) {
    if (set == 0 || level >= row.levels.first_checked) {
      sums.clear();
      const Grid grid = row.grid(level, set == 0 ? Grid::price : row.check);
      Sampler sampler(book, row.key + grid.use);
      const auto walks = static_cast<u32>(blocks_for(samples, batch_paths)) * book.twins;
      for (u32 number = 0; number < walks; ++number) {
        const u32 batch = book.twins == 1 ? number : number / 2;
        const bool mirrored = book.twins != 1 && number % 2 != 0;
        sampler.start(first / batch_paths + batch, mirrored);
        sums.expect(samples - u64{batch} * batch_paths, mirrored);
        walk(grid, sampler, first / batch_paths + batch, sums);
      }
    }
    if (!sums.add_to(tally, set, samples)) records.report_fault();
  }
}

/// `change` is what an asset's logarithm adds to the path's slopes. Gamma is the likelihood ratio of the
/// first period, `score`, times the path's delta. Theta and rho are gathered in `money`.
template <class Money>
FURROW_BATCHED void add_assets_greeks(UnitSums<true>& sums, int asset, const Dual<all_slopes, Batch>& change,
                                      const Batch& score, Money& money) {
  const auto own = static_cast<u32>(asset);
  const Batch& delta = slope_of(change, By<by_spot>{});
  sums.add_greek(GreekSeries::of(own, GreekSeries::delta), delta);
  sums.add_greek(GreekSeries::of(own, GreekSeries::gamma), delta * (score - 1.0));
  sums.add_greek(GreekSeries::of(own, GreekSeries::vega), slope_of(change, By<by_vol>{}));
  sums.add_greek(GreekSeries::of(own, GreekSeries::dividend), slope_of(change, By<by_dividend>{}));
  money += nudge<money_slopes>([&](auto by) { return slope_of(change, by); });
}

FURROW_BATCHED void add_money_greeks(UnitSums<true>& sums, const Dual<money_slopes, Batch>& money) {
  sums.add_greek(GreekSeries::theta, slope_of(money, By<by_time>{}));
  sums.add_greek(GreekSeries::rho, slope_of(money, By<by_rate>{}));
}

}  // namespace furrow::jobs::price::multi
