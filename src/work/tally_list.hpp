// The tallies of the groups that some work touched.
#pragma once

#include "work/layout.hpp"

namespace furrow {

/// Tallies add word by word.
inline void add_words(std::span<const u64> words, u64* totals) {
  for (const u64 word : words) *totals++ += word;
}

/// Words wrap, so this undoes add_words exactly.
inline void subtract_words(std::span<const u64> words, u64* totals) {
  for (const u64 word : words) *totals++ -= word;
}

struct TallyList {
  const Layout* layout;
  std::vector<u64> groups{};  ///< Ascending.
  std::vector<u64> words{};   ///< A tally for each of `groups`, one after another.

  /// `group` is the last one here, or a later one. Work is shared out in ascending order, so that is enough.
  void add(u64 group, std::span<const u64> tally);
  void add(TallyList later);

  /// Calls visit(group, tally).
  template <class Visit>
  void for_each(const Visit& visit) const {
    const u64* next = words.data();
    for (const u64 group : groups) {
      visit(group, std::span(next, layout->words_of(group)));
      next += layout->words_of(group);
    }
  }

  /// Gives each of `all` a tally, of zeros where it had none.
  void widen_to(const RangeSet& all);
};

}  // namespace furrow
