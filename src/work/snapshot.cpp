#include "work/snapshot.hpp"

#include <utility>

#include "furrow/parallel.hpp"

namespace furrow {
namespace {

class WordReader {
 public:
  explicit WordReader(std::span<const u64> words) : words_(words) {}

  [[nodiscard]] bool empty() const { return words_.empty(); }
  u64 next() { return take(1)[0]; }

  std::span<const u64> take(std::size_t count) {
    if (count > words_.size()) throw Misfit();
    return std::exchange(words_, words_.subspan(count)).first(count);
  }

  StoredGroup next_group(const Layout& layout, bool has_stage) {
    const u64 group = next();
    if (group >= layout.groups()) throw Misfit();
    const std::span<const u64> tally = take(layout.words_of(group));
    return {group, tally, has_stage ? next() : 0};
  }

 private:
  std::span<const u64> words_;
};

/// Returns their words, with `before` and `after` more left blank.
std::vector<u64> words_of_groups(const Layout& layout, std::span<const u64> groups, bool has_stage,
                                 const std::function<StoredGroup(u64)>& find, u64 before = 0, u64 after = 0) {
  constexpr u64 groups_for_a_thread = 4096;
  const std::vector<u64> starts = layout.starts_in_list(groups, has_stage ? 2 : 1);
  std::vector<u64> words = large_vector<u64>(before + starts.back() + after);
  const auto fill = [&](u64 begin, u64 end) {
    for (u64 place = begin; place < end; ++place) {
      const StoredGroup stored = find(groups[place]);
      u64* const entry = &words[before + starts[place]];
      *entry = stored.group;
      u64* const last = std::ranges::copy(stored.tally, entry + 1).out;
      if (has_stage) *last = stored.stage_end;
    }
  };
  for_each_block(groups.size(), fill, groups_for_a_thread);
  return words;
}

}  // namespace

void read_snapshot(const Snapshot& snapshot, const Layout& layout,
                   const std::function<void(const StoredGroup&)>& take_group,
                   const std::function<void(const Record&)>& take_record) {
  if (!snapshot.done.empty() && snapshot.done.ranges().back().end > layout.units()) throw Misfit();
  for (const RangeSet& surplus : snapshot.surplus) {
    if (layout.shape().staged || surplus.empty() || !(surplus - snapshot.done).empty()) throw Misfit();
  }
  for (WordReader open(snapshot.open_groups); !open.empty();) take_group(open.next_group(layout, true));
  for (WordReader journal(snapshot.journal); !journal.empty();) {
    for (u64 groups = journal.next(); groups > 0; --groups)
      take_group(journal.next_group(layout, snapshot.journal_has_stages));
    for (u64 records = journal.next(); records > 0; --records) {
      Record record{};
      std::ranges::copy(journal.take(max_record_words), record.items);
      take_record(record);
    }
  }
}

void write_snapshot(Snapshot& snapshot, const Layout& layout, std::span<const u64> open,
                    std::span<const u64> finished, std::span<const Record> records,
                    const std::function<StoredGroup(u64 group)>& find) {
  snapshot.journal_has_stages = layout.shape().staged;
  snapshot.open_groups = words_of_groups(layout, open, true, find);
  if (finished.empty() && records.empty()) return;

  const u64 record_words = 1 + records.size() * max_record_words;
  snapshot.journal = words_of_groups(layout, finished, snapshot.journal_has_stages, find, 1, record_words);
  snapshot.journal[0] = finished.size();
  u64* next = &snapshot.journal[snapshot.journal.size() - record_words];
  *next++ = records.size();
  for (const Record& record : records) next = std::ranges::copy(record.items, next).out;
}

}  // namespace furrow
