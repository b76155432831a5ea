#include "run/ledger.hpp"

#include <utility>

#include "furrow/parallel.hpp"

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

}  // namespace

template <class Visit>
void Ledger::for_each_place(u64 count, const Visit& visit) const {
  // A group's work here is brief, and fewer are not worth a thread.
  constexpr u64 block_size = 4096;
  const auto visit_block = [&](u64 begin, u64 end) {
    for (u64 place = begin; place < end; ++place) visit(place);
  };
  if (!layout_.shape().groups_are_rows) return visit_block(0, count);
  for_each_block(count, visit_block, block_size);
}

Ledger::Ledger(const Job& job, const Layout& layout)
    : job_(job),
      layout_(layout),
      tallies_(large_vector<u64>(layout.words())),
      records_(layout.shape().max_records) {
  if (!layout.shape().staged) return;
  stage_ends_.resize(layout.groups());
  for_each_place(layout.groups(),
                 [&](u64 group) { stage_ends_[group] = std::max<u64>(1, ask_stage_end(group, 0)); });
}

std::span<u64> Ledger::tally(u64 group) {
  return std::span(tallies_).subspan(layout_.words_before(group), layout_.words_of(group));
}

u64 Ledger::ask_stage_end(u64 group, u64 done) {
  return std::clamp(job_.stage_end(group, tally(group).data(), done), done, layout_.units_of(group).size());
}

std::vector<u64> Ledger::open_groups() const {
  std::vector<u64> groups;
  for (const Range& range : done_.ranges()) {
    for (const u64 edge : {range.begin, range.end}) {
      if (edge == layout_.units() || (!groups.empty() && edge < layout_.units_of(groups.back()).end))
        continue;
      if (const u64 group = layout_.group_of(edge, groups.empty() ? 0 : groups.back());
          layout_.units_of(group).begin != edge)
        groups.push_back(group);
    }
  }
  return groups;
}

std::vector<Stage> Ledger::open_stages() const {
  std::vector<Stage> stages;
  if (stage_ends_.empty()) return stages;
  for (const u64 group : open_groups()) stages.push_back({group, stage_ends_[group]});
  return stages;
}

std::vector<StageParameters> Ledger::parameters_of(std::span<const Stage> stages) const {
  std::vector<StageParameters> parameters(stages.size());
  const Totals totals = tallies();
  for_each_place(stages.size(), [&](u64 place) {
    const auto [group, end] = stages[place];
    if (end != 0) parameters[place] = job_.stage_parameters(group, totals.tally(group), end);
  });
  return parameters;
}

std::vector<Stage> Ledger::add(const RoundTotal& round) {
  if (!(done_ & round.units).empty()) throw std::logic_error("a unit was computed twice");
  done_ = done_ | round.units;

  enum class State : char { open, stage_ended, finished, last_stage_ended };
  const std::vector<u64>& groups = round.tallies.groups;
  const std::vector<u64> starts = layout_.starts_in_list(groups);
  std::vector<State> states(groups.size());
  for_each_place(groups.size(), [&](u64 place) {
    const u64 group = groups[place];
    add_words({&round.tallies.words[starts[place]], layout_.words_of(group)}, tally(group).data());
    const u64 first = layout_.units_of(group).begin;
    if (stage_ends_.empty() || !done_.contains({first, first + stage_ends_[group]})) {
      states[place] = is_finished(group) ? State::finished : State::open;
      return;
    }
    const u64 end = ask_stage_end(group, stage_ends_[group]);
    stage_ends_[group] = end > stage_ends_[group] ? end : 0;
    states[place] = stage_ends_[group] == 0 ? State::last_stage_ended : State::stage_ended;
  });

  std::vector<Stage> stages;
  std::vector<Range> skipped;
  for (std::size_t place = 0; place < groups.size(); ++place) {
    const u64 group = groups[place];
    const State state = states[place];
    if (state == State::stage_ended || state == State::last_stage_ended)
      stages.push_back({group, stage_ends_[group]});
    if (state == State::last_stage_ended) skipped.push_back(layout_.units_of(group));
    if ((state == State::finished || state == State::last_stage_ended) && !needs_new_journal_) {
      unsaved_groups_.push_back(group);
      unsaved_words_ += layout_.words_of(group);
    }
  }
  done_ = done_ | RangeSet(std::move(skipped));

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
    add_words(words.take(layout_.words_of(group)), tally(group).data());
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
  const auto put_group = [&](u64 group, u64* entry) {
    *entry = group;
    return std::ranges::copy(tally(group), entry + 1).out;
  };
  const std::vector<u64> open = open_groups();
  const std::vector<u64> open_starts = layout_.starts_in_list(open, 2);
  snapshot.open_groups = large_vector<u64>(open_starts.back());
  for_each_place(open.size(), [&](u64 place) {
    *put_group(open[place], &snapshot.open_groups[open_starts[place]]) =
        stage_ends_.empty() ? 0 : stage_ends_[open[place]];
  });

  std::vector<u64> groups = std::exchange(unsaved_groups_, {});
  unsaved_words_ = 0;
  std::vector<Record> records = std::exchange(unsaved_records_, {});
  if (snapshot.new_journal) {
    groups.clear();
    layout_.groups_of(done_).for_each([&](u64 group) {
      if (is_finished(group)) groups.push_back(group);
    });
    records = records_.best();
    journal_records_ = records.size();
  }
  if (groups.empty() && records.empty()) return snapshot;

  std::vector<u64>& journal = snapshot.journal;
  const std::vector<u64> starts = layout_.starts_in_list(groups, 1);
  const std::size_t records_at = 1 + starts.back();
  journal = large_vector<u64>(records_at + 1 + records.size() * max_record_words);
  journal[0] = groups.size();
  for_each_place(groups.size(), [&](u64 place) { put_group(groups[place], &journal[1 + starts[place]]); });
  journal[records_at] = records.size();
  u64* next = journal.data() + records_at + 1;
  for (const Record& record : records) next = std::ranges::copy(record.items, next).out;
  return snapshot;
}

}  // namespace furrow
