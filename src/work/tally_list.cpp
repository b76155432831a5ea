#include "work/tally_list.hpp"

#include <stdexcept>

namespace furrow {

void TallyList::add(u64 group, std::span<const u64> tally) {
  if (!groups.empty() && group < groups.back()) throw std::logic_error("tallies came out of order");
  if (!groups.empty() && group == groups.back()) return add_words(tally, &words[words.size() - tally.size()]);
  groups.push_back(group);
  words.insert(words.end(), tally.begin(), tally.end());
}

void TallyList::add(TallyList later) {
  if (groups.empty()) {
    *this = std::move(later);
    return;
  }
  if (later.groups.empty()) return;
  // Only the first can be a group that is here.
  const std::span<const u64> first(later.words.data(), layout->words_of(later.groups.front()));
  add(later.groups.front(), first);
  groups.insert(groups.end(), later.groups.begin() + 1, later.groups.end());
  words.insert(words.end(), later.words.begin() + std::ssize(first), later.words.end());
}

void TallyList::widen_to(const RangeSet& all) {
  TallyList wide{layout};
  u64 wide_words = 0;
  for (const Range& range : all.ranges()) wide_words += layout->words_in(range);
  wide.words.reserve(wide_words);
  const std::vector<u64> zeros(layout->most_words());
  std::size_t place = 0;
  const u64* next = words.data();
  all.for_each([&](u64 group) {
    const u64 size = layout->words_of(group);
    const bool is_here = place < groups.size() && groups[place] == group;
    wide.add(group, {is_here ? next : zeros.data(), size});
    if (!is_here) return;
    ++place;
    next += size;
  });
  *this = std::move(wide);
}

}  // namespace furrow
