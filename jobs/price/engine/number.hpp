// Arithmetic on doubles, on batches, and on either together with its derivatives.
//
// Models and products are written once, in these operations. Without Greeks no number has derivatives. With
// them, a number's type says which it has, so no work goes on those that are known to be 0.
#pragma once

#include <bit>
#include <utility>

#include "price/engine/batch.hpp"
#include "price/terms_of_all.hpp"

namespace furrow::jobs::price {

/// What a derivative is taken by. The spot's are by its relative change. engine/walk.hpp explains the
/// stretch.
enum Slope : u32 { by_spot = 1, by_spot_twice = 2, by_vol = 4, by_time = 8, by_rate = 16, by_stretch = 32 };

template <u32 Slopes>
inline constexpr int slope_count = std::popcount(Slopes);

template <u32 One>
struct By {};

/// A derivative that a number does not have.
struct Zero {};

template <u32 Slopes, class Value>
struct Dual {
  Value value;
  Array<Value, slope_count<Slopes>> slopes;
};

template <u32 Slopes, class Value = Batch>
using Number = std::conditional_t<Slopes == 0, Value, Dual<Slopes, Value>>;

template <class T>
inline constexpr u32 slopes_of = 0;
template <u32 Slopes, class Value>
inline constexpr u32 slopes_of<Dual<Slopes, Value>> = Slopes;

template <class T>
inline constexpr bool is_zero = std::is_same_v<T, Zero>;
template <class T>
inline constexpr bool is_batch = std::is_same_v<T, Batch>;

template <class T>
concept Operand = std::is_same_v<T, double> || is_batch<T> || is_zero<T> || slopes_of<T>
!= 0;
/// Not all plain doubles, for which the language has the operation.
template <class... T>
concept Operands = (Operand<T> && ...) && !(std::is_same_v<T, double> && ...);

template <class T>
FURROW_INLINE const auto& value_of(const T& x) {
  if constexpr (slopes_of<T> != 0) {
    return x.value;
  } else {
    return x;
  }
}

template <class T, u32 One>
FURROW_INLINE decltype(auto) slope_of(const T& x, By<One> /*which*/) {
  if constexpr ((slopes_of<T> & One) != 0) {
    return x.slopes[slope_count<slopes_of<T>&(One - 1)>];
  } else {
    return Zero{};
  }
}

/// The one at `Place` among `Slopes`.
template <u32 Slopes, int Place>
inline constexpr u32 slope_at = slope_at<Slopes&(Slopes - 1), Place - 1>;
template <u32 Slopes>
inline constexpr u32 slope_at<Slopes, 0> = Slopes & ~(Slopes - 1);

template <class Wide, class T>
FURROW_BATCHED Wide widened(const T& x);

template <class Value, class Make, u32 One>
FURROW_BATCHED Value made_slope(const Make& make, By<One> which) {
  if constexpr (std::is_same_v<decltype(make(which)), Value>) {
    return make(which);
  } else {
    return widened<Value>(make(which));
  }
}

template <u32 Slopes, class Value, class Make, int... Place>
FURROW_BATCHED Dual<Slopes, Value> made_dual(const Value& value, const Make& make,
                                             std::integer_sequence<int, Place...> /*places*/) {
  return {value, {{made_slope<Value>(make, By<slope_at<Slopes, Place>>{})...}}};
}

/// The number with this value whose derivatives are make(By<slope>{}).
template <u32 Slopes, class Value, class Make>
FURROW_BATCHED Number<Slopes, Value> dual(const Value& value, const Make& make) {
  if constexpr (Slopes == 0) {
    return value;
  } else {
    return made_dual<Slopes>(value, make, std::make_integer_sequence<int, slope_count<Slopes>>{});
  }
}

/// The same number, as a type that has room for more.
template <class Wide, class T>
FURROW_BATCHED Wide widened(const T& x) {
  static_assert((slopes_of<T> & ~slopes_of<Wide>) == 0);
  if constexpr (std::is_same_v<Wide, T>) {
    return x;
  } else if constexpr (is_zero<T>) {
    return widened<Wide>(0.0);
  } else if constexpr (is_batch<Wide>) {
    return all_paths(x);
  } else {
    return dual<slopes_of<Wide>>(widened<decltype(Wide::value)>(value_of(x)),
                                 [&](auto by) -> decltype(auto) { return slope_of(x, by); });
  }
}

/// The same number, without the derivatives that `Slopes` does not name.
template <u32 Slopes, class T>
FURROW_BATCHED auto with_only(const T& x) {
  return dual<Slopes & slopes_of<T>>(value_of(x), [&](auto by) -> decltype(auto) { return slope_of(x, by); });
}

/// An input, which changes at `speed` with what `Slopes` names.
template <u32 Slopes, class Value>
FURROW_BATCHED Number<Slopes, Value> input(const Value& value, const Value& speed) {
  return dual<Slopes>(value, [&](auto /*by*/) -> const Value& { return speed; });
}

/// A change in derivatives alone. Adding -0 is no work.
template <u32 Slopes, class Make>
FURROW_BATCHED auto nudge(const Make& make) {
  if constexpr (Slopes == 0) {
    return Zero{};
  } else {
    return dual<Slopes>(widened<decltype(make(By<slope_at<Slopes, 0>>{}))>(-0.0), make);
  }
}

using furrow::fma;
using furrow::sqrt;

template <class A, class B>
requires Operands<A, B> FURROW_BATCHED auto operator+(const A& a, const B& b) {
  constexpr u32 slopes = slopes_of<A> | slopes_of<B>;
  if constexpr (is_zero<A>) {
    return b;
  } else if constexpr (is_zero<B>) {
    return a;
  } else if constexpr (slopes != 0) {
    return dual<slopes>(value_of(a) + value_of(b),
                        [&](auto by) { return slope_of(a, by) + slope_of(b, by); });
  } else {
    return each([](double x, double y) { return x + y; }, a, b);
  }
}

template <class A>
requires Operands<A> FURROW_BATCHED auto operator-(const A& a) {
  if constexpr (is_zero<A>) {
    return a;
  } else if constexpr (slopes_of<A> != 0) {
    return dual<slopes_of<A>>(-a.value, [&](auto by) { return -slope_of(a, by); });
  } else {
    return each([](double x) { return -x; }, a);
  }
}

template <class A, class B>
requires Operands<A, B> FURROW_BATCHED auto operator-(const A& a, const B& b) {
  constexpr u32 slopes = slopes_of<A> | slopes_of<B>;
  if constexpr (is_zero<A>) {
    return -b;
  } else if constexpr (is_zero<B>) {
    return a;
  } else if constexpr (slopes != 0) {
    return dual<slopes>(value_of(a) - value_of(b),
                        [&](auto by) { return slope_of(a, by) - slope_of(b, by); });
  } else {
    return each([](double x, double y) { return x - y; }, a, b);
  }
}

template <class A, class B, class C>
requires Operands<A, B, C> FURROW_BATCHED auto fma(const A& a, const B& b, const C& c);

template <class A, class B>
requires Operands<A, B> FURROW_BATCHED auto operator*(const A& a, const B& b) { return fma(a, b, Zero{}); }

template <class A, class B, class C>
requires Operands<A, B, C> FURROW_BATCHED auto fma(const A& a, const B& b, const C& c) {
  constexpr u32 slopes = slopes_of<A> | slopes_of<B> | slopes_of<C>;
  if constexpr (is_zero<A> || is_zero<B>) {
    return c;
  } else if constexpr (slopes != 0) {
    return dual<slopes>(fma(value_of(a), value_of(b), value_of(c)), [&](auto by) {
      const auto first_order = [&] {
        return fma(slope_of(a, by), value_of(b), fma(value_of(a), slope_of(b, by), slope_of(c, by)));
      };
      if constexpr (std::is_same_v<decltype(by), By<by_spot_twice>>) {
        return fma(2.0, slope_of(a, By<by_spot>{}) * slope_of(b, By<by_spot>{}), first_order());
      } else {
        return first_order();
      }
    });
  } else if constexpr (!is_zero<C>) {
    return each([](double x, double y, double z) { return furrow::fma(x, y, z); }, a, b, c);
  } else if constexpr (is_batch<A> || is_batch<B>) {
    return each([](double x, double y) { return x * y; }, a, b);
  } else {
    return a * b;
  }
}

template <u32 Slopes, class Value, class B, int... Place>
FURROW_BATCHED void add_slopes(Dual<Slopes, Value>& a, const B& b,
                               std::integer_sequence<int, Place...> /*places*/) {
  ((a.slopes[Place] += slope_of(b, By<slope_at<Slopes, Place>>{})), ...);
}

template <class A, class B>
requires Operands<A, B> FURROW_BATCHED void operator+=(A& a, const B& b) {
  static_assert((slopes_of<B> & ~slopes_of<A>) == 0);
  if constexpr (is_zero<B>) {
    return;
  } else if constexpr (slopes_of<A> != 0) {
    a.value += value_of(b);
    add_slopes(a, b, std::make_integer_sequence<int, slope_count<slopes_of<A>>>{});
  } else {
    fill(
        a.items, [](double x, double y) { return x + y; }, view_of(a), view_of(b));
  }
}

/// f(x), given f there and its derivative. second() gives its second derivative.
template <class X, class Value, class Second>
FURROW_BATCHED auto chain(const X& x, const Value& value, const Value& first, const Second& second) {
  return dual<slopes_of<X>>(value, [&](auto by) {
    if constexpr (std::is_same_v<decltype(by), By<by_spot_twice>>) {
      return fma(second() * slope_of(x, By<by_spot>{}), slope_of(x, By<by_spot>{}), first * slope_of(x, by));
    } else {
      return first * slope_of(x, by);
    }
  });
}

/// For -4e7 < x < 709.
template <class X>
requires Operands<X> FURROW_BATCHED auto exp(const X& x) {
  if constexpr (is_batch<X>) {
    return each([](double power) { return quick::exp(power); }, x);
  } else {
    const auto value = exp(x.value);
    return chain(x, value, value, [&] { return value; });
  }
}

/// For a positive x. Unless it is `Exact`, a batch's is good to 3e-12.
template <bool Exact = false, Operand X>
FURROW_BATCHED auto inverse(const X& x) {
  if constexpr (is_batch<X>) {
    return each([](double one) { return Exact ? 1 / one : quick::inverse(one); }, x);
  } else if constexpr (slopes_of<X> != 0) {
    const auto value = inverse<Exact>(x.value);
    const auto first = -value * value;
    return chain(x, value, first, [&] { return -2.0 * value * first; });
  } else {
    return 1 / x;
  }
}

/// For 1e-150 < x < 1e150, as is the root.
template <Operand X>
FURROW_BATCHED auto logarithm(const X& x) {
  if constexpr (is_batch<X>) {
    return each([](double one) { return log_of_moderate(one); }, x);
  } else if constexpr (slopes_of<X> != 0) {
    const auto first = inverse(x.value);
    return chain(x, logarithm(x.value), first, [&] { return -first * first; });
  } else {
    return log_of_moderate(x);
  }
}

/// -log(x), to 5e-11.
FURROW_BATCHED Batch minus_log(const Batch& x) {
  return each([](double one) { return quick::minus_log(one); }, x);
}

/// For an x that only rounding could make negative.
template <Operand X>
FURROW_BATCHED X not_negative(const X& x) {
  return dual<slopes_of<X>>(each([](double one) { return ::fabs(one); }, value_of(x)),
                            [&](auto by) -> decltype(auto) { return slope_of(x, by); });
}

template <Operand X>
FURROW_BATCHED auto root(const X& x) {
  if constexpr (is_batch<X>) {
    return each([](double one) { return sqrt_of_moderate(one); }, x);
  } else if constexpr (slopes_of<X> != 0) {
    const auto value = root(x.value);
    const auto first = 0.5 * inverse(value);
    return chain(x, value, first, [&] { return -2.0 * first * first * first; });
  } else {
    return sqrt_of_moderate(x);
  }
}

/// Compares values.
template <class A, class B>
requires Operands<A, B> FURROW_BATCHED auto operator>(const A& a, const B& b) {
  if constexpr ((slopes_of<A> | slopes_of<B>) != 0) {
    return value_of(a) > value_of(b);
  } else {
    return each([](double x, double y) { return truth(x > y); }, a, b);
  }
}

/// `first ? a : b`, for a bool or for a Mask.
template <class First, Operand A, Operand B>
FURROW_BATCHED auto pick(const First& first, const A& a, const B& b) {
  constexpr u32 slopes = slopes_of<A> | slopes_of<B>;
  if constexpr (slopes != 0) {
    return dual<slopes>(pick(first, value_of(a), value_of(b)),
                        [&](auto by) { return pick(first, slope_of(a, by), slope_of(b, by)); });
  } else if constexpr (is_zero<A>) {
    return pick(first, 0.0, b);
  } else if constexpr (is_zero<B>) {
    return pick(first, a, 0.0);
  } else if constexpr (std::is_same_v<First, Mask>) {
    return each([](Truth holds, double x, double y) { return quick::either(holds != 0, x, y); }, first, a, b);
  } else {
    using Value = std::conditional_t<is_batch<A>, A, B>;
    return first ? widened<Value>(a) : widened<Value>(b);
  }
}

template <Operand A, Operand B>
FURROW_BATCHED auto max(const A& a, const B& b) {
  if constexpr ((slopes_of<A> | slopes_of<B>) == 0 && (is_batch<A> || is_batch<B>)) {
    return each([](double x, double y) { return x > y ? x : y; }, a, b);
  } else {
    return pick(a > b, a, b);
  }
}

template <Operand A, Operand B>
FURROW_BATCHED auto min(const A& a, const B& b) {
  return pick(b > a, a, b);
}

}  // namespace furrow::jobs::price
