// What a CPU's and a GPU's threads both do with a Monte Carlo function.
#pragma once

#include "furrow/kernels/keepers.hpp"

namespace furrow::detail {

template <class Function>
concept TakesWholeSamples = requires(const Function& function, Random& random) {
  function(random);
};

template <class Function>
concept Stepwise = !TakesWholeSamples<Function> && requires {
  typename Function::State;
};

FURROW_INLINE Array<double, 1> as_array(double value) { return {value}; }

template <int Size>
FURROW_INLINE Array<double, Size> as_array(const Array<double, Size>& values) {
  return values;
}

template <class Function>
struct ValuesOf {
  using Type = decltype(as_array(some<const Function>()(some<Random>())));
};

template <Stepwise Function>
struct ValuesOf<Function> {
  using Type = decltype(as_array(typename Function::Result{}));
};

template <class Function>
inline constexpr int value_count = sizeof(typename ValuesOf<Function>::Type) / sizeof(double);

/// The sums over one unit, which take its samples in their order.
template <int Size>
class UnitSums {
 public:
  FURROW_INLINE UnitSums(const FormLaunch& launch, u64 group) {
    FURROW_UNROLL
    for (int value = 0; value < Size; ++value)
      pivots_[value] = launch.sampling.pivots[group * Size + static_cast<u64>(value)];
  }

  FURROW_INLINE void add(const Array<double, Size>& values) {
    FURROW_UNROLL
    for (int value = 0; value < Size; ++value) {
      const double gap = values[value] - pivots_[value];
      sums_[value] += gap;
      squares_[value] = fma(gap, gap, squares_[value]);
    }
  }

  /// Moves them to the tally.
  FURROW_INLINE void end_unit(const FormLaunch& launch, u64 unit, u64 samples, SharedTally all) {
    const SharedTally tally =
        all.from((unit & (launch.sampling.mean_copies - 1)) * MeanTally::copy_words(Size));
    tally.add(MeanTally::samples, samples);
    FURROW_UNROLL
    for (int value = 0; value < Size; ++value) {
      if (!(squares_[value] < 1e308)) return launch.records.report_fault();
      ExactSum::add(sums_[value], tally.from(MeanTally::sum(static_cast<u64>(value))));
      ExactSum::add(squares_[value], tally.from(MeanTally::squares(static_cast<u64>(value))));
    }
    sums_ = {};
    squares_ = {};
  }

 private:
  Array<double, Size> pivots_;
  Array<double, Size> sums_{};
  Array<double, Size> squares_{};
};

template <class Function>
using KeepersOf = Keepers<typename MembersOf<Function>::Type>;

/// A thread's function, joined to the keepers of its collectors. They are apart from it, so that it stays in
/// registers.
template <class Function>
class Collecting : public OwnFunction<Function> {
 public:
  FURROW_INLINE Collecting(const FormLaunch& launch, u64 group, KeepersOf<Function>& keepers)
      : OwnFunction<Function>(launch, group), keepers_(keepers) {}

  FURROW_INLINE void open(const Room& room) {
    for_each([&](auto& keeper, auto& collector) FURROW_INLINE_LAMBDA { keeper.open(collector, room); });
  }

  FURROW_INLINE void before_call(u32 lane) {
    for_each([&](auto& keeper, auto& collector)
                 FURROW_INLINE_LAMBDA { keeper.before_call(collector, lane); });
  }

  /// Returns the code that the function has raised, or 0.
  FURROW_INLINE u32 after_call(u32 place) {
    for_each([&](auto& keeper, auto& collector)
                 FURROW_INLINE_LAMBDA { keeper.after_call(collector, place); });
    return this->take_fault();
  }

  /// Calls visit(keeper, collector).
  template <class Visit>
  FURROW_INLINE void for_each(const Visit& visit) {
    keepers_.for_each(this->function, visit);
  }

 private:
  KeepersOf<Function>& keepers_;
};

}  // namespace furrow::detail
