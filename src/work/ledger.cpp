#include "work/ledger.hpp"

#include <utility>

#include "work/stages.hpp"

namespace furrow {

Ledger::Ledger(const Job& job, const Layout& layout, const Snapshot& stored)
    : job_(job),
      layout_(layout),
      done_(stored.done),
      surplus_(stored.surplus),
      tallies_(large_vector<u64>(layout.words())),
      stage_ends_(layout.shape().staged ? layout.groups() : 0),
      records_(layout.shape().max_records),
      journal_fits_(stored.journal_has_stages == layout.shape().staged) {
  const auto take_group = [&](const StoredGroup& found) {
    add_words(found.tally, tally(found.group).data());
    if (!stage_ends_.empty()) stage_ends_[found.group] = found.stage_end;
  };
  read_snapshot(stored, layout, take_group, [&](const Record& record) {
    records_.add(record);
    ++journal_records_;
  });
  for_each_group_at(layout, stage_ends_.size(), [&](u64 group) {
    if (is_finished(group)) return;
    if (stage_ends_[group] == 0)
      stage_ends_[group] = greater<u64>(1, job.stage_end(group, tally(group).data(), 0));
    // No round would ever end such a stage.
    const u64 first = layout.units_of(group).begin;
    if (done_.contains({first, first + stage_end(group)})) throw Misfit();
  });
}

std::span<u64> Ledger::tally(u64 group) {
  return std::span(tallies_).subspan(layout_.words_before(group), layout_.words_of(group));
}

bool Ledger::is_finished(u64 group) const {
  const Range units = layout_.units_of(group);
  return done_.contains(units) &&
         std::ranges::all_of(surplus_, [&](const RangeSet& set) { return set.within(units).empty(); });
}

std::vector<u64> Ledger::stage_ends() const {
  std::vector<u64> ends(stage_ends_.size());
  for (u64 group = 0; group < ends.size(); ++group) ends[group] = stage_end(group);
  return ends;
}

std::vector<u64> Ledger::open_groups() const {
  std::vector<Range> open;
  for (const Range& range : done_.ranges()) {
    for (const u64 edge : {range.begin, range.end}) {
      if (edge == layout_.units()) continue;
      const u64 group = layout_.group_of(edge, open.empty() ? 0 : open.back().begin);
      if (layout_.units_of(group).begin != edge) open.push_back({group, group + 1});
    }
  }
  for (const RangeSet& set : surplus_) layout_.groups_of(set).append_to(open);
  std::vector<u64> groups;
  RangeSet(std::move(open)).for_each([&](u64 group) { groups.push_back(group); });
  return groups;
}

std::vector<Stage> Ledger::open_stages() const {
  std::vector<Stage> stages;
  if (stage_ends_.empty()) return stages;
  for (const u64 group : open_groups()) stages.push_back({group, stage_end(group)});
  return stages;
}

std::vector<StageParameters> Ledger::parameters_of(std::span<const Stage> stages) const {
  std::vector<StageParameters> parameters(stages.size());
  const Totals totals = tallies();
  for_each_group_at(layout_, stages.size(), [&](u64 place) {
    const auto [group, end] = stages[place];
    if (end != 0) parameters[place] = job_.stage_parameters(group, totals.tally(group), end);
  });
  return parameters;
}

void Ledger::note_finished(u64 group) {
  if (needs_new_journal_) return;
  unsaved_groups_.push_back(group);
  unsaved_words_ += layout_.words_of(group);
}

std::vector<Stage> Ledger::add(const RoundTotal& round) {
  if (!(done_ & round.units).empty()) throw std::logic_error("a unit was computed twice");
  done_ = done_ | round.units;

  enum class State : char { open, stage_ended, finished, last_stage_ended };
  const std::vector<u64>& groups = round.tallies.groups;
  const std::vector<u64> starts = layout_.starts_in_list(groups);
  std::vector<State> states(groups.size());
  for_each_group_at(layout_, groups.size(), [&](u64 place) {
    const u64 group = groups[place];
    add_words({&round.tallies.words[starts[place]], layout_.words_of(group)}, tally(group).data());
    const u64 first = layout_.units_of(group).begin;
    if (stage_ends_.empty() || !done_.contains({first, first + stage_end(group)})) {
      states[place] = is_finished(group) ? State::finished : State::open;
      return;
    }
    const std::optional<u64> next =
        next_stage_end(job_, layout_, group, tally(group).data(), stage_ends_[group]);
    if (next) stage_ends_[group] = *next;
    states[place] = next ? State::stage_ended : State::last_stage_ended;
  });

  std::vector<Stage> stages;
  std::vector<Range> skipped;
  for (std::size_t place = 0; place < groups.size(); ++place) {
    const u64 group = groups[place];
    const State state = states[place];
    if (state == State::stage_ended) stages.push_back({group, stage_end(group)});
    if (state == State::last_stage_ended) {
      stages.push_back({group, 0});
      skipped.push_back(layout_.units_of(group));
    }
    if (state == State::finished || state == State::last_stage_ended) note_finished(group);
  }
  done_ = done_ | RangeSet(std::move(skipped));

  for (const Record& record : round.records) records_.add(record);
  journal_records_ += round.records.size();
  needs_new_journal_ = needs_new_journal_ || journal_records_ > 2 * layout_.shape().max_records;
  if (!needs_new_journal_)
    unsaved_records_.insert(unsaved_records_.end(), round.records.begin(), round.records.end());
  return stages;
}

void Ledger::take_out(const RoundTotal& round) {
  surplus_.back() = surplus_.back() - round.units;
  if (surplus_.back().empty()) surplus_.pop_back();
  round.tallies.for_each([&](u64 group, std::span<const u64> words) {
    subtract_words(words, tally(group).data());
    if (is_finished(group)) note_finished(group);
  });
}

Snapshot Ledger::take_snapshot() {
  Snapshot snapshot{
      .done = done_, .surplus = surplus_, .new_journal = std::exchange(needs_new_journal_, false)};
  std::vector<u64> finished = std::exchange(unsaved_groups_, {});
  unsaved_words_ = 0;
  std::vector<Record> records = std::exchange(unsaved_records_, {});
  if (snapshot.new_journal) {
    finished.clear();
    layout_.groups_of(done_).for_each([&](u64 group) {
      if (is_finished(group)) finished.push_back(group);
    });
    records = records_.sorted();
    journal_records_ = records.size();
  }
  write_snapshot(snapshot, layout_, open_groups(), finished, records, [&](u64 group) {
    return StoredGroup{group, tally(group), stage_ends_.empty() ? 0 : stage_ends_[group]};
  });
  return snapshot;
}

}  // namespace furrow
