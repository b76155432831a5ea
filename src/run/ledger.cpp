#include "run/ledger.hpp"

#include <utility>

namespace furrow {
namespace {

/// Reads a snapshot's words. Checksums have passed, so only a fault of the program can make them run short.
class WordReader {
 public:
  explicit WordReader(std::span<const u64> words) : words_(words) {}

  [[nodiscard]] bool empty() const { return words_.empty(); }
  u64 next() { return take(1)[0]; }

  u64 next_below(u64 limit) {
    const u64 word = next();
    if (word >= limit) misfit();
    return word;
  }

  std::span<const u64> take(std::size_t count) {
    if (count > words_.size()) misfit();
    return std::exchange(words_, words_.subspan(count)).first(count);
  }

 private:
  [[noreturn]] static void misfit() {
    throw std::logic_error("the stored tallies do not fit this job; it has changed without a new version");
  }

  std::span<const u64> words_;
};

void append(std::vector<u64>& words, std::span<const u64> more) {
  words.insert(words.end(), more.begin(), more.end());
}

}  // namespace

Ledger::Ledger(const Job& job, const Layout& layout)
    : job_(job),
      layout_(layout),
      tallies_(layout.groups() * layout.tally_words()),
      records_(layout.shape().max_records) {
  if (!layout.shape().staged) return;
  for (u64 group = 0; group < layout.groups(); ++group)
    stage_ends_.push_back(std::max<u64>(1, ask_stage_end(group, 0)));
}

std::span<u64> Ledger::tally(u64 group) {
  return std::span(tallies_).subspan(group * layout_.tally_words(), layout_.tally_words());
}

u64 Ledger::ask_stage_end(u64 group, u64 done) {
  return std::clamp(job_.stage_end(group, tally(group).data(), done), done, layout_.units_of(group).size());
}

void Ledger::file_group(u64 group) {
  if (done_.contains(layout_.units_of(group))) {
    open_groups_.erase(group);
    if (!needs_new_journal_) unsaved_groups_.push_back(group);
  } else {
    open_groups_.insert(group);
  }
}

std::vector<Stage> Ledger::add(const RoundTotal& round) {
  if (!(done_ & round.units).empty()) throw std::logic_error("a unit was computed twice");
  done_ = done_ | round.units;

  std::vector<Stage> stages;
  std::vector<Range> skipped;
  for (std::size_t place = 0; place < round.tallies.groups.size(); ++place) {
    const u64 group = round.tallies.groups[place];
    add_words(round.tallies.tally(place), tally(group).data());
    const Range units = layout_.units_of(group);
    if (stage_ends_.empty() || !done_.contains({units.begin, units.begin + stage_ends_[group]})) continue;
    const u64 end = ask_stage_end(group, stage_ends_[group]);
    stage_ends_[group] = end > stage_ends_[group] ? end : 0;
    stages.push_back({group, stage_ends_[group]});
    if (stage_ends_[group] == 0) skipped.push_back(units);
  }
  done_ = done_ | RangeSet(std::move(skipped));
  for (const u64 group : round.tallies.groups) file_group(group);

  records_.add(round.records);
  journal_records_ += round.records.size();
  needs_new_journal_ = needs_new_journal_ || journal_records_ > 2 * layout_.shape().max_records;
  if (!needs_new_journal_)
    unsaved_records_.insert(unsaved_records_.end(), round.records.begin(), round.records.end());
  return stages;
}

void Ledger::add(const Snapshot& stored) {
  done_ = done_ | stored.done;
  needs_new_journal_ = true;
  const auto add_group = [&](WordReader& words) {
    const u64 group = words.next_below(layout_.groups());
    add_words(words.take(layout_.tally_words()), tally(group).data());
    file_group(group);
    return group;
  };

  for (WordReader open(stored.open_groups); !open.empty();) {
    const u64 group = add_group(open);
    const u64 stage_end = open.next();
    if (!stage_ends_.empty()) stage_ends_[group] = stage_end;
  }
  for (WordReader journal(stored.journal); !journal.empty();) {
    for (u64 groups = journal.next(); groups > 0; --groups) add_group(journal);
    for (u64 records = journal.next(); records > 0; --records) {
      Record record{};
      add_words(journal.take(max_record_words), record.items);
      records_.add({&record, 1});
      ++journal_records_;
    }
  }
}

Snapshot Ledger::take_snapshot() {
  Snapshot snapshot{.done = done_, .new_journal = std::exchange(needs_new_journal_, false)};
  for (const u64 group : open_groups_) {
    snapshot.open_groups.push_back(group);
    append(snapshot.open_groups, tally(group));
    snapshot.open_groups.push_back(stage_ends_.empty() ? 0 : stage_ends_[group]);
  }

  std::vector<u64> groups = std::exchange(unsaved_groups_, {});
  std::vector<Record> records = std::exchange(unsaved_records_, {});
  if (snapshot.new_journal) {
    groups.clear();
    layout_.groups_of(done_).for_each([&](u64 group) {
      if (!open_groups_.contains(group)) groups.push_back(group);
    });
    records = records_.best();
    journal_records_ = records.size();
  }
  if (groups.empty() && records.empty()) return snapshot;

  std::vector<u64>& journal = snapshot.journal;
  journal.reserve(2 + groups.size() * (1 + layout_.tally_words()) + records.size() * max_record_words);
  journal.push_back(groups.size());
  for (const u64 group : groups) {
    journal.push_back(group);
    append(journal, tally(group));
  }
  journal.push_back(records.size());
  for (const Record& record : records) append(journal, record.items);
  return snapshot;
}

}  // namespace furrow
