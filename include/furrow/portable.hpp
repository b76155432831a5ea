// What lets one function body compile for the CPU and for the GPU.
#pragma once

// NVRTC has no standard headers. It knows memcpy and the functions of <cmath> without them.
#ifdef __CUDACC_RTC__
#define NAN __int_as_float(0x7fc00000)
#define HUGE_VALF __int_as_float(0x7f800000)
#define HUGE_VAL __longlong_as_double(0x7ff0000000000000)
#else
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#endif

#ifdef __FAST_MATH__
#error "furrow's exp, log and sincos are wrong under -ffast-math and -Ofast; build without them"
#endif

// FURROW_INLINE marks a function that kernels call. It is always inlined, because the CPU launcher compiles a
// kernel once for each instruction set, and a call would leave the vectorised copy.
#ifdef __CUDACC__
#define FURROW_INLINE __host__ __device__ __forceinline__
#define FURROW_INLINE_LAMBDA
#else
#define FURROW_INLINE inline __attribute__((always_inline))
#define FURROW_INLINE_LAMBDA __attribute__((always_inline))
#endif

// FURROW_UNROLL goes before a loop of at most 32 turns, which would keep the loop around it from vectorising.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define FURROW_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)  // nvcc does not know this pragma, but passes it on to GCC.
#define FURROW_UNROLL _Pragma("nv_diag_suppress 1675") _Pragma("GCC unroll 32")
#else
#define FURROW_UNROLL _Pragma("GCC unroll 32")
#endif

namespace furrow {

#ifdef __CUDACC_RTC__
using i32 = int;
using i64 = long;
using u32 = unsigned;
using u64 = unsigned long;
#else
using i32 = std::int32_t;
using i64 = std::int64_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
#endif

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

#ifdef __CUDA_ARCH__
inline constexpr bool on_gpu = true;
#else
inline constexpr bool on_gpu = false;
#endif

/// std::array for code that also runs on a GPU.
template <class T, int Size>
struct Array {
  using Item = T;

  T items[Size];  // NOLINT(modernize-avoid-c-arrays)

  FURROW_INLINE constexpr T& operator[](int index) { return items[index]; }
  FURROW_INLINE constexpr const T& operator[](int index) const { return items[index]; }
};

#ifndef __CUDACC_RTC__
/// The unsigned integer as wide as a float or a double.
template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == sizeof(u64), u64, u32>;
#endif

/// std::bit_cast for code that also runs on a GPU.
template <class To, class From>
FURROW_INLINE To bits_as(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

template <class T>
FURROW_INLINE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
FURROW_INLINE constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

/// The 64-bit product. Given plain C++, nvcc 13 follows each one with an addition of zero.
FURROW_INLINE u64 wide_product(u32 a, u32 b) {
#ifdef __CUDA_ARCH__
  u64 product = 0;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return product;
#else
  return u64{a} * b;
#endif
}

/// The place of the lowest set bit of a word that has one.
FURROW_INLINE u32 lowest_bit(u32 word) {
#ifdef __CUDA_ARCH__
  return static_cast<u32>(__ffs(static_cast<int>(word)) - 1);
#else
  return static_cast<u32>(__builtin_ctz(word));
#endif
}

FURROW_INLINE u32 bits_set(u64 word) {
#ifdef __CUDA_ARCH__
  return static_cast<u32>(__popcll(word));
#else
  return static_cast<u32>(__builtin_popcountll(word));
#endif
}

/// The number of blocks of `size` that hold `count` things.
FURROW_INLINE constexpr u64 blocks_for(u64 count, u64 size) {
  return count / size + (count % size != 0 ? 1 : 0);
}

}  // namespace furrow
