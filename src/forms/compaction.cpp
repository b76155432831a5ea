// Each reads and writes whole vectors, for which a LaneColumn has room past its last lane.
#include "forms/compaction.hpp"

#include "furrow/launch.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace furrow::forms {
namespace {

using Columns = std::span<u64* const>;

u32 compact_singly(const u32* has_ended, u32 count, Columns columns) {
  u32 kept = 0;
  for (u32 place = 0; place < count; ++place) {
    for (u64* column : columns) column[kept] = column[place];
    kept += 1 - has_ended[place];
  }
  return kept;
}

#ifdef __x86_64__
/// For each choice among four words, the halves of the chosen ones.
constexpr auto chosen_halves = [] {
  Array<Array<u32, 8>, 16> table{};
  for (int choice = 0; choice < 16; ++choice) {
    for (int half = 0, taken = 0; half < 8; ++half) {
      if ((choice >> half / 2 & 1) != 0) table[choice][taken++] = static_cast<u32>(half);
    }
  }
  return table;
}();

__attribute__((target("avx2,popcnt"))) u32 compact_by_fours(const u32* has_ended, u32 count,
                                                            Columns columns) {
  u32 kept = 0;
  for (u32 place = 0; place < count; place += 4) {
    const __m128i flags = _mm_loadu_si128(reinterpret_cast<const __m128i*>(has_ended + place));
    const int choice = _mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(flags, _mm_setzero_si128()))) &
                       ((1 << lesser(count - place, 4U)) - 1);
    const __m256i halves = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(chosen_halves[choice].items));
    for (u64* column : columns) {
      const __m256i words = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(column + place));
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(column + kept),
                          _mm256_permutevar8x32_epi32(words, halves));
    }
    kept += bits_set(static_cast<u64>(choice));
  }
  return kept;
}

__attribute__((target("avx512f,avx512vl,popcnt"))) u32 compact_by_eights(const u32* has_ended, u32 count,
                                                                         Columns columns) {
  u32 kept = 0;
  for (u32 place = 0; place < count; place += 8) {
    const __m256i flags = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(has_ended + place));
    const auto real = static_cast<__mmask8>((1 << lesser(count - place, 8U)) - 1);
    const __mmask8 choice = _mm256_mask_testn_epi32_mask(real, flags, flags);
    for (u64* column : columns)
      _mm512_storeu_si512(column + kept,
                          _mm512_maskz_compress_epi64(choice, _mm512_loadu_si512(column + place)));
    kept += bits_set(choice);
  }
  return kept;
}
#endif

}  // namespace

u32 compact_columns(const u32* has_ended, u32 count, u64* const* columns, u32 column_count) {
  const Columns all(columns, column_count);
#ifdef __x86_64__
  if (detail::instruction_set() == detail::InstructionSet::avx512)
    return compact_by_eights(has_ended, count, all);
  if (detail::instruction_set() == detail::InstructionSet::avx2)
    return compact_by_fours(has_ended, count, all);
#endif
  return compact_singly(has_ended, count, all);
}

}  // namespace furrow::forms
