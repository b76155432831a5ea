#include "slime/world_seeds.hpp"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <boost/locale/encoding_utf.hpp>

#include "slime/rule.hpp"

namespace furrow::jobs::slime {
namespace {

/// For each value of the 16 bits that a draw hides: what it adds to the low 32 bits of the state before, and
/// itself.
std::vector<std::pair<u32, u32>> hidden_bits_by_effect() {
  std::vector<std::pair<u32, u32>> table;
  for (u32 hidden = 0; hidden < 1U << 16; ++hidden) table.emplace_back(hidden * inverse_multiplier, hidden);
  std::sort(table.begin(), table.end());
  return table;
}

}  // namespace

std::optional<i64> typed_seed(const std::string& text) {
  const std::string trimmed = boost::trim_copy(text);
  if (trimmed.empty()) return std::nullopt;
  if (i64 number = 0; boost::conversion::try_lexical_convert(trimmed, number)) return number;
  try {
    u32 hash = 0;
    for (const char16_t unit : boost::locale::conv::utf_to_utf<char16_t>(trimmed, boost::locale::conv::stop))
      hash = 31 * hash + unit;
    return as_java_int(hash);
  } catch (const boost::locale::conv::conversion_error&) {
    return std::nullopt;
  }
}

/// nextLong is (first << 32) + second, for two signed draws of 32 bits. The seed shows all of the second and
/// the low half of the first.
std::vector<i64> world_seeds_of(u64 seed) {
  static const std::vector<std::pair<u32, u32>> table = hidden_bits_by_effect();
  const auto second = static_cast<u32>(seed);
  const u64 first_low_half = (seed - static_cast<u64>(as_java_int(second))) >> 32 & 0xffff;
  const auto least_effect = static_cast<u32>((first_low_half << 16) - previous_state(u64{second} << 16));

  std::vector<i64> seeds;
  auto entry = std::lower_bound(table.begin(), table.end(), std::pair(least_effect, 0U));
  for (;; ++entry) {
    if (entry == table.end()) entry = table.begin();
    if (entry->first - least_effect >= 1U << 16) break;
    const u64 first = previous_state(u64{second} << 16 | entry->second) >> 16;
    seeds.push_back(static_cast<i64>((first << 32) + static_cast<u64>(as_java_int(second))));
  }
  if (seeds.empty()) seeds.push_back(static_cast<i64>(seed));
  std::sort(seeds.begin(), seeds.end());
  return seeds;
}

}  // namespace furrow::jobs::slime
