// The words of headers and cells.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace furrow::jobs::price {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
inline bool is_lower(char c) { return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80; }
inline bool is_alphanumeric(char c) { return is_digit(c) || is_upper(c) || is_lower(c); }
inline char lowered(char c) { return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; }

/// The first of the space-separated `words` that passes, or an empty one.
template <class Test>
std::string_view first_of(std::string_view words, const Test& test) {
  while (!words.empty()) {
    const std::string_view word = words.substr(0, words.find(' '));
    if (test(word)) return word;
    words.remove_prefix(std::min(words.size(), word.size() + 1));
  }
  return {};
}

inline bool is_among(std::string_view word, std::string_view words) {
  return !first_of(words, [&](std::string_view each) { return each == word; }).empty();
}

inline std::string plain_letters(std::string_view text) {
  std::string letters;
  for (const char c : text) {
    if (is_lower(c) || is_upper(c)) letters += lowered(c);
  }
  return letters;
}

/// Whether one letter added, dropped or changed, or two swapped, makes one of the other.
inline bool is_one_slip_apart(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty() && a.front() == b.front()) a.remove_prefix(1), b.remove_prefix(1);
  while (!a.empty() && !b.empty() && a.back() == b.back()) a.remove_suffix(1), b.remove_suffix(1);
  return (a.size() <= 1 && b.size() <= 1) || (a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0]);
}

/// "divYield2 (%)" has div and yield, and "KOLevel" has ko and level.
inline std::vector<std::string> words_of(std::string_view header) {
  std::vector<std::string> words(1);
  for (std::size_t at = 0; at < header.size(); ++at) {
    const char c = header[at];
    const bool is_letter = is_lower(c) || is_upper(c);
    const bool starts_word =
        at > 0 && is_upper(c) &&
        (is_lower(header[at - 1]) || (at + 1 < header.size() && is_lower(header[at + 1])));
    if ((!is_letter || starts_word) && !words.back().empty()) words.emplace_back();
    if (is_letter) words.back() += lowered(c);
    if (c == '0' && at > 0 && lowered(header[at - 1]) == 'v') words.insert(words.begin(), "v0");
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

}  // namespace furrow::jobs::price
