// The kernel of autocalls, and of options on an index with or without a barrier. All are notes: on each date
// one may pay a coupon and may end, and at maturity it pays by its index.
//
// A payoff's jump adds to a Greek its size, times the density of paths at its edge. Paths near an edge stand
// for that density. Each picks one of the edges that it comes near, at random, and two shadows of its note go
// on from just above and just below it. Their difference is the jump. The price is not smoothed.
#pragma once

#include "price/assets/steady_paths.hpp"
#include "price/assets/stepped_paths.hpp"

namespace furrow::jobs::price::multi {

template <class Money>
struct Note {
  Batch alive;  ///< 1 or 0.
  Batch missed_coupons;
  Money cash;  ///< So far, in today's money.

  FURROW_BATCHED explicit Note(const NoteTerms& terms)
      : alive(all_paths(1)), missed_coupons(all_paths(terms.missed_coupons)), cash(widened<Money>(0.0)) {}

  FURROW_BATCHED void observe(const NoteTerms& terms, const Period& period, const Batch& level) {
    const auto& discount = taken<slopes_of<Money> != 0>(period.discount);
    if (terms.coupon != 0) {
      const Mask misses = period.coupon_level > level;
      cash = fma(pick(misses, 0.0, fma(alive, missed_coupons, alive)), terms.coupon * discount, cash);
      missed_coupons = pick(misses, missed_coupons + terms.memory, 0.0);
    }
    const Batch left = pick(period.call_level > level, alive, 0.0);
    if (terms.redemption != 0) cash = fma(alive - left, terms.redemption * discount, cash);
    alive = left;
  }

  template <class Of, class Level>
  [[nodiscard]] FURROW_BATCHED Level final_payment(const AssetRow& row, const Of& index,
                                                   const Level& level) const {
    const NoteTerms& terms = row.note;
    const Level amount = index.amount(terms.up * level);
    if (terms.is_autocall)
      return terms.redemption * alive *
             pick(terms.knock_in_level > level, terms.per_put_strike * amount, 1.0);
    return fma(terms.knocks_in ? 1.0 - alive : alive, max(row.sign * (amount - row.strike), 0.0),
               terms.rebate_at_maturity * alive);
  }
};

/// The edge that each path has picked, and its shadows there.
class Edge {
 public:
  FURROW_BATCHED Edge(const AssetRow& row, u64 batch)
      : upper_(row.note),
        lower_(row.note),
        // The width is 0.8 deviations at first. It narrows as the paths add up, so that its bias stays below
        // their noise.
        narrowing_(1.25 + 0.15 * static_cast<double>(bits_of(batch / batch_paths))),
        lots_(each(
            [key = row.key + AssetRow::edge_stream, batch](u32 path) { return philox(key, batch, path)[0]; },
            path_numbers())) {}

  /// Before the note observes the level.
  template <class Money, class Paths>
  FURROW_BATCHED void watch(const NoteTerms& terms, const Period& period, const Batch& level,
                            const Note<Money>& note, Paths& paths) {
    const double per_width = period.per_spread * narrowing_;
    upper_level_ = lower_level_ = level;
    for (int place = 0; place < static_cast<int>(period.edge_count); ++place) {
      const double edge = period.edges[place];
      const Batch distance = per_width * (level - edge);
      const Batch near = pick(note.alive > distance * distance, 1.0, 0.0);
      if (!any(near > 0.0)) continue;
      met_ += near;
      lots_ = each([](u32 lot) { return lot * 0x2c9277b5U + 0xac564b05U; }, lots_);
      const Mask takes = near > met_ * each([](u32 lot) { return uniform(lot); }, lots_);
      paths.keep(takes, period);
      weight_ = pick(takes, per_width * density(distance), weight_);
      const double hair = 1e-12 * (1 + ::fabs(edge));
      upper_level_ = pick(takes, edge + hair, upper_level_);
      lower_level_ = pick(takes, edge - hair, lower_level_);
      restart(upper_, takes, note);
      restart(lower_, takes, note);
    }
    if (!period.is_date) return;
    upper_.observe(terms, period, upper_level_);
    lower_.observe(terms, period, lower_level_);
  }

  /// How fast the note's mean value changes with the level at which each path was kept.
  template <class Of>
  [[nodiscard]] FURROW_BATCHED Batch speed(const AssetRow& row, const Of& index, const Period& last) const {
    const Batch payments =
        upper_.final_payment(row, index, upper_level_) - lower_.final_payment(row, index, lower_level_);
    return met_ * weight_ * fma(last.discount.value, payments, upper_.cash - lower_.cash);
  }

 private:
  FURROW_BATCHED static u32 bits_of(u64 number) {
    u32 bits = 0;
    for (; number != 0; number /= 2) ++bits;
    return bits;
  }

  /// On -1 to 1. Its second moment is 0, so its bias falls with the fourth power of the width.
  FURROW_BATCHED static Batch density(const Batch& distance) {
    const Batch square = distance * distance;
    return fma(square, fma(square, 105.0 / 32, -150.0 / 32), 45.0 / 32);
  }

  template <class Money>
  FURROW_BATCHED static void restart(Note<Batch>& shadow, const Mask& which, const Note<Money>& note) {
    shadow.alive = pick(which, 1.0, shadow.alive);
    shadow.missed_coupons = pick(which, note.missed_coupons, shadow.missed_coupons);
    shadow.cash = pick(which, 0.0, shadow.cash);
  }

  Note<Batch> upper_;
  Note<Batch> lower_;
  Batch upper_level_{};
  Batch lower_level_{};
  Batch met_ = all_paths(0);  ///< How many edges it has come near.
  Batch weight_ = all_paths(0);
  double narrowing_;
  Words lots_;
};

template <template <bool> class AnyPaths, bool Greeks>
struct NoteKernel {
  using Paths = AnyPaths<Greeks>;
  static constexpr bool by_warp = true;

  AssetBook book;

  FURROW_BATCHED void operator()(Unit unit, SharedTally tally, const RecordSink& records) const {
    const AssetRow* found = book.row_of(unit);
    if (found == nullptr) return;
    const AssetRow& row = *found;
    price_unit<Greeks, typename Paths::Draws>(
        book, row, unit.index, tally, records,
        [&](const Grid& grid, auto& sampler, u64 batch, UnitSums<Greeks>& sums) {
          walk(row, grid, sampler, batch, sums);
        });
  }

 private:
  struct NoEdge {
    FURROW_BATCHED NoEdge(const AssetRow& /*row*/, u64 /*batch*/) {}
  };

  FURROW_BATCHED void walk(const AssetRow& row, const Grid& grid, typename Paths::Draws& sampler, u64 batch,
                           UnitSums<Greeks>& sums) const {
    const IndexOf<Paths::capacity> index{row.index, row.assets, book.assets + row.first_asset};
    const Period* periods = book.periods + row.first_period;
    const NoteTerms& terms = row.note;
    Paths paths(book, row);
    Note<Number<Greeks ? money_slopes : 0>> note(terms);
    std::conditional_t<Greeks, Edge, NoEdge> edge(row, batch);
    Batch level;
    for (u32 place = 0; place < row.periods; ++place) {
      const Period& period = periods[place];
      paths.advance(period, place, grid, sampler);
      if (!period.is_date && place + 1 != row.periods) continue;
      level = terms.up * index.level(paths.logs());
      if constexpr (Greeks) edge.watch(terms, period, level, note, paths);
      if (period.is_date) note.observe(terms, period, level);
    }

    const Period& last = periods[row.periods - 1];
    const auto payment =
        note.final_payment(row, index, input < Greeks ? u32{by_spot} : 0 > (level, all_paths(1)));
    auto money = fma(value_of(payment), taken<Greeks>(last.discount), note.cash);
    sums.add_price(value_of(money));
    if constexpr (Greeks) {
      using Pull = typename Paths::Pull;
      const Batch final_speed = terms.up * last.discount.value * slope_of(payment, By<by_spot>{});
      paths.add_greeks(
          sums, last, Pull(index, paths.logs(), terms.up * level, final_speed),
          Pull(index, paths.kept(), index.level(paths.kept()), terms.up * edge.speed(row, index, last)),
          money);
      add_money_greeks(sums, money);
    }
  }
};

}  // namespace furrow::jobs::price::multi
