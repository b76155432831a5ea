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
  /// nvcc would take the implicit one for host code.
  FURROW_INLINE Keeper() {}  // NOLINT(modernize-use-equals-default)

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
    held_.is_held.items[place] = collector.is_holding_;
    held_.xs.items[place] = collector.x_;
    if constexpr (is_weighted) held_.weights.items[place] = collector.weight_;
  }

  FURROW_INLINE void take(u32 lane, double x, double weight) {
    BinsOf<Kind>::take(lane, x, weight);
    note_fault(lane);
  }

  /// Enters what a call has left. Returns the code of a fault, or 0.
  FURROW_INLINE u32 settle(u32 place, u32 lane, bool has_ended) {
    if (held_.is_held.items[place] != 0)
      take(lane, held_.xs.items[place], is_weighted ? held_.weights.items[place] : 1);
    if (has_ended) this->end_sample(lane);
    note_fault(lane);
    return on_gpu || lane == faulty_lane_ ? this->fault() : 0;
  }

  /// The same for a CPU's first `count` places together, in the usual case. False if that is not theirs.
  template <class HasEnded>
  FURROW_INLINE bool settle_all(u32 count, const HasEnded& has_ended) {
    if (is_weighted || this->fault() != 0) return false;
    u32 nans = 0;
    u32 going_on = 0;
    for (u32 place = 0; place < count; ++place) {
      nans |= held_.xs.items[place] != held_.xs.items[place] ? 1U : 0U;
      going_on |= held_.is_held.items[place] & (has_ended(place) ? 0U : 1U);
    }
    if (nans != 0 || !this->can_count(going_on == 0)) return false;
    this->count_all(held_, count);
    return true;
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

  static constexpr u32 no_lane = ~0U;

  FURROW_INLINE void note_fault(u32 lane) {
    if (!on_gpu && this->fault() != 0 && faulty_lane_ == no_lane) faulty_lane_ = lane;
  }

  HeldValues held_;
  u32 faulty_lane_ = no_lane;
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
