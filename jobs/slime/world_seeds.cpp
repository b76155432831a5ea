#include "slime/world_seeds.hpp"

#include <algorithm>
#include <array>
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

/// Trimmed, in Java's characters. Empty if it is not UTF-8.
std::u16string java_string(const std::string& text) {
  try {
    return boost::locale::conv::utf_to_utf<char16_t>(boost::trim_copy(text), boost::locale::conv::stop);
  } catch (const boost::locale::conv::conversion_error&) {
    return {};
  }
}

/// Java reads the decimal digits of any script, such as the full-width ones of a Japanese keyboard.
std::optional<char> ascii_digit(char16_t character) {
  constexpr std::array zeros = {
      0x0030, 0x0660, 0x06f0, 0x07c0, 0x0966, 0x09e6, 0x0a66, 0x0ae6, 0x0b66, 0x0be6, 0x0c66, 0x0ce6, 0x0d66,
      0x0de6, 0x0e50, 0x0ed0, 0x0f20, 0x1040, 0x1090, 0x17e0, 0x1810, 0x1946, 0x19d0, 0x1a80, 0x1a90, 0x1b50,
      0x1bb0, 0x1c40, 0x1c50, 0xa620, 0xa8d0, 0xa900, 0xa9d0, 0xa9f0, 0xaa50, 0xabf0, 0xff10};
  for (const int zero : zeros) {
    if (character >= zero && character <= zero + 9) return static_cast<char>('0' + character - zero);
  }
  return std::nullopt;
}

}  // namespace

std::optional<i64> typed_number(const std::string& text) {
  std::string ascii;
  for (const char16_t character : java_string(text)) {
    const bool is_sign = character == u'-' || character == u'+';
    ascii += is_sign ? static_cast<char>(character) : ascii_digit(character).value_or('?');
  }
  i64 number = 0;
  return boost::conversion::try_lexical_convert(ascii, number) ? std::optional(number) : std::nullopt;
}

std::optional<i64> typed_seed(const std::string& text) {
  if (const std::optional<i64> number = typed_number(text)) return number;
  const std::u16string characters = java_string(text);
  if (characters.empty()) return std::nullopt;
  u32 hash = 0;
  for (const char16_t character : characters) hash = 31 * hash + character;
  return as_java_int(hash);
}

std::optional<i64> short_seed_of(u64 seed) {
  const i64 number = as_java_int(static_cast<u32>(seed));
  return (static_cast<u64>(number) & seed_mask) == seed ? std::optional(number) : std::nullopt;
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
  if (const std::optional<i64> typed = short_seed_of(seed)) {
    std::erase(seeds, *typed);
    seeds.insert(seeds.begin(), *typed);
  }
  return seeds;
}

}  // namespace furrow::jobs::slime
