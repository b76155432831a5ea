// Philox for a batch of lanes. Left to vectorise it for AVX2, GCC spends more on shuffles than on products.
#include "furrow/monte_carlo.hpp"

#ifdef __x86_64__
namespace furrow::detail {
namespace {

/// A word of four lanes, each in the low half of 64 bits. The high halves are ignored.
using SpacedWords = u64 __attribute__((vector_size(32)));

struct SpacedDraws {
  SpacedWords a;
  SpacedWords b;
  SpacedWords c;
  SpacedWords d;
};

__attribute__((target("avx2"))) FURROW_INLINE SpacedWords spaced_products(SpacedWords words, u64 multiplier) {
  using Halves = i32 __attribute__((vector_size(32)));
  return reinterpret_cast<SpacedWords>(__builtin_ia32_pmuludq256(
      reinterpret_cast<Halves>(words), reinterpret_cast<Halves>(SpacedWords{} + multiplier)));
}

/// Draw 0 of the lanes first, first + 2, first + 4 and first + 6.
__attribute__((target("avx2"))) FURROW_INLINE SpacedDraws spaced_draws(u64 key, u64 first) {
  const SpacedWords lanes = SpacedWords{0, 2, 4, 6} + first;
  SpacedDraws state{{}, {}, lanes, lanes >> 32};
  FURROW_UNROLL
  for (u64 round = 0; round < 10; ++round) {
    const SpacedWords product_0 = spaced_products(state.a, philox_multiplier_0);
    const SpacedWords product_1 = spaced_products(state.c, philox_multiplier_1);
    state = {product_1 >> 32 ^ state.b ^ (key + round * philox_key_step_0), product_1,
             product_0 >> 32 ^ state.d ^ ((key >> 32) + round * philox_key_step_1), product_0};
  }
  return state;
}

__attribute__((target("avx2"))) FURROW_INLINE void interleave(SpacedWords even, SpacedWords odd, u32* words) {
  const SpacedWords both = (even & 0xffffffff) | odd << 32;
  memcpy(words, &both, sizeof both);
}

}  // namespace

__attribute__((target("avx2"))) void first_words_by_avx2(u64 key, u64 first, LaneWords& words) {
  for (int lane = 0; lane < cpu_batch; lane += 8) {
    const SpacedDraws even = spaced_draws(key, first + static_cast<u64>(lane));
    const SpacedDraws odd = spaced_draws(key, first + static_cast<u64>(lane) + 1);
    interleave(even.a, odd.a, &words[0][lane]);
    interleave(even.b, odd.b, &words[1][lane]);
    interleave(even.c, odd.c, &words[2][lane]);
    interleave(even.d, odd.d, &words[3][lane]);
  }
}

}  // namespace furrow::detail
#endif
