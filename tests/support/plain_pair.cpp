// plain-pair PLACE X Z K: takes the pair at that place, from 0, among the richest of the centre X, Z. Counts
// the farm for each of its 2^30 seeds, and prints "seed count" for those that reach K. It has no filter, and
// of furrow only the rule for one chunk.
#include <algorithm>
#include <array>
#include <cstdio>
#include <string>
#include <vector>

#include "slime/rule.hpp"

namespace {

using namespace furrow;
using namespace furrow::jobs::slime;

// A seed's top 13 bits, times the multiplier, are added to the top 13 bits of every first state.
constexpr u64 turns = 1 << 13;
constexpr u64 top_place = 35;
using Bytes = std::array<unsigned char, turns>;

/// By a draw's low 18 bits mod 10, and then its top 13, twice over: whether it is a multiple of 10. Bit 4
/// says the same for half of the turns further on.
std::vector<unsigned char> multiples_of_ten() {
  std::vector<unsigned char> table;
  for (u64 rest = 0; rest < 10; ++rest) {
    const auto is_multiple = [&](u64 top) { return ((top % turns << 18) + rest) % 10 == 0; };
    for (u64 top = 0; top < 2 * turns; ++top)
      table.push_back(static_cast<unsigned char>(is_multiple(top) + 16 * is_multiple(top + turns / 2)));
  }
  return table;
}

/// So many rows can be added before a half of a byte overflows.
constexpr std::size_t rows_at_once = 12;

/// Returns the highest count.
__attribute__((target_clones("avx2", "default"))) unsigned char add_up(
    const std::vector<const unsigned char*>& rows, Bytes& counts) {
  Bytes sums{};
  for (std::size_t first = 0; first < rows.size(); first += rows_at_once) {
    std::array<const unsigned char*, rows_at_once> some{};
    std::copy_n(&rows[first], rows_at_once, some.begin());
    for (u64 turn = 0; turn < turns / 2; ++turn) {
      unsigned char both = 0;
      for (const unsigned char* row : some) both += row[turn];
      sums[turn] += both % 16;
      sums[turn + turns / 2] += both / 16;
    }
  }
  counts = sums;
  unsigned char most = 0;
  for (const unsigned char sum : sums) most = std::max(most, sum);
  return most;
}

u64 low_bits_at(std::size_t place, const std::vector<u64>& terms) {
  std::vector<std::pair<i64, u64>> by_odd_chunks;
  for (u64 low = 0; low < 1 << 18; ++low) {
    const auto is_odd = [&](u64 term) { return drawn_from(first_state(low, term)) % 2 == 1; };
    by_odd_chunks.emplace_back(std::count_if(terms.begin(), terms.end(), is_odd), low);
  }
  std::sort(by_odd_chunks.begin(), by_odd_chunks.end());
  return by_odd_chunks.at(place).second;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const int least = std::stoi(argv[4]);
  std::vector<u64> terms;
  for (i64 dx = -8; dx <= 8; ++dx) {
    for (i64 dz = -8; dz <= 8; ++dz) {
      if (dx * dx + dz * dz > 1 && dx * dx + dz * dz <= 64)
        terms.push_back(chunk_term(std::stol(argv[2]) + dx, std::stol(argv[3]) + dz));
    }
  }
  const std::vector<unsigned char> table = multiples_of_ten();
  const unsigned char* no_slime = &table[2 * turns];
  std::vector<const unsigned char*> rows;
  Bytes counts{};
  for (u64 seed = low_bits_at(std::stoul(argv[1]), terms); seed < u64{1} << top_place; seed += 1 << 18) {
    std::vector<u64> redrawn;
    rows.clear();
    for (const u64 term : terms) {
      const u32 drawn = drawn_from(first_state(seed, term));
      if (drawn % 2 == 0) rows.push_back(&table[drawn % (1 << 18) % 10 * 2 * turns + (drawn >> 18)]);
      if ((drawn | (turns - 1) << 18) >= first_redraw) redrawn.push_back(turns - 1 - (drawn >> 18));
    }
    rows.resize(blocks_for(rows.size(), rows_at_once) * rows_at_once, no_slime);
    if (add_up(rows, counts) < least && redrawn.empty()) continue;
    for (const u64 turn : redrawn) counts[turn] = 255;
    for (u64 turn = 0; turn < turns; ++turn) {
      if (counts[turn] < least) continue;
      const u64 whole = seed + (turn * inverse_multiplier % turns << top_place);
      const auto count =
          std::count_if(terms.begin(), terms.end(), [&](u64 term) { return is_slime(whole, term); });
      if (count >= least) std::printf("%lu %ld\n", whole, count);
    }
  }
}
