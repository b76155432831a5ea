#include "run/tally_list.hpp"

#include <stdexcept>

namespace furrow {

void TallyList::add(u64 group, std::span<const u64> tally) {
  if (!groups.empty() && group < groups.back()) throw std::logic_error("tallies came out of order");
  if (!groups.empty() && group == groups.back()) return add_words(tally, &words[words.size() - tally_words]);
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
  add(later.groups.front(), later.tally(0));
  groups.insert(groups.end(), later.groups.begin() + 1, later.groups.end());
  words.insert(words.end(), later.words.begin() + static_cast<std::ptrdiff_t>(tally_words),
               later.words.end());
}

void TallyList::widen_to(const RangeSet& all) {
  TallyList wide{tally_words};
  wide.words.reserve(all.size() * tally_words);
  const std::vector<u64> zeros(tally_words);
  std::size_t place = 0;
  all.for_each([&](u64 group) {
    wide.add(group, place < groups.size() && groups[place] == group ? tally(place++) : zeros);
  });
  *this = std::move(wide);
}

}  // namespace furrow
