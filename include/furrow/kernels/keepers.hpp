// Takes the values that a function's collectors hold when it returns.
#pragma once

#include "furrow/kernels/bins.hpp"

namespace furrow::detail {

template <CollectorKind Kind>
struct BinsOf : QuantileBins<Kind == CollectorKind::weighted_quantiles> {};
template <>
struct BinsOf<CollectorKind::histogram> : HistogramBins<false> {};
template <>
struct BinsOf<CollectorKind::weighted_histogram> : HistogramBins<true> {};

/// A lane is a sample that is under way, and a place is where it stands among those that a step runs for.
template <CollectorKind Kind>
class Keeper : public BinsOf<Kind> {
 public:
  FURROW_INLINE void open(Collector<Kind>& collector, const Room& room) {
    BinsOf<Kind>::open(collector.plan_, room);
    collector.keeper_ = this;
  }

  FURROW_INLINE static void before_call(Collector<Kind>& collector, u32 lane) {
    collector.lane_ = lane;
    collector.is_holding_ = 0;
    collector.x_ = 0;
    collector.weight_ = 0;
  }

  FURROW_INLINE void after_call(const Collector<Kind>& collector, u32 place) {
    is_held_.items[place] = collector.is_holding_;
    xs_.items[place] = collector.x_;
    if constexpr (is_weighted) weights_.items[place] = collector.weight_;
  }

  FURROW_INLINE void settle(u32 place, u32 lane) {
    if (is_held_.items[place] != 0)
      this->take(lane, xs_.items[place], is_weighted ? weights_.items[place] : 1);
  }

  FURROW_INLINE static void empty_window(const Collector<Kind>& collector, const Room& room, u32 thread,
                                         u32 threads) {
    const CollectorPlan& plan = collector.plan_;
    BinsOf<Kind>::empty_window(plan, room.window + plan.first_window, {room.tally + plan.first_word}, thread,
                               threads);
  }

 private:
  static constexpr bool is_weighted =
      Kind == CollectorKind::weighted_histogram || Kind == CollectorKind::weighted_quantiles;

  Array<u32, thread_lanes> is_held_;
  Array<double, thread_lanes> xs_;
  Array<double, thread_lanes> weights_;
};

template <class Member>
concept IsCollector = requires {
  Member::kind;
};

template <class Pointer>
struct Pointed;
template <class Member, class Function>
struct Pointed<Member Function::*> {
  using Type = Member;
};

template <auto Pointer>
using MemberAt = typename Pointed<decltype(Pointer)>::Type;

/// A Keeper for each collector among the members.
template <class Listed>
struct Keepers {
  static constexpr bool any = false;

  template <class Function, class Visit>
  FURROW_INLINE void for_each(Function& /*function*/, const Visit& /*visit*/) {}
};

template <auto First, auto... Rest>
struct Keepers<Members<First, Rest...>> : Keepers<Members<Rest...>> {};

template <auto First, auto... Rest>
requires IsCollector<MemberAt<First>>
struct Keepers<Members<First, Rest...>> {
  static constexpr bool any = true;

  Keeper<MemberAt<First>::kind> first;
  Keepers<Members<Rest...>> rest;

  /// Calls visit(keeper, collector).
  template <class Function, class Visit>
  FURROW_INLINE void for_each(Function& function, const Visit& visit) {
    visit(first, function.*First);
    rest.for_each(function, visit);
  }
};

}  // namespace furrow::detail
