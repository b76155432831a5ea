#include "work/stored_work.hpp"

#include "work/stages.hpp"

namespace furrow {

u64 GroupWork::surplus_size() const {
  u64 size = 0;
  for (const RangeSet& set : surplus) size += set.size();
  return size;
}

const GroupWork* StoredWork::find(u64 group) const {
  const auto found = std::ranges::lower_bound(groups, group, {}, &GroupWork::group);
  return found != groups.end() && found->group == group ? &*found : nullptr;
}

RangeSet StoredWork::done(const Layout& layout) const {
  std::vector<Range> ranges;
  for (const GroupWork& work : groups) {
    const Range units = layout.units_of(work.group);
    if (work.is_past_last_stage) ranges.push_back(units);
    work.done.append_to(ranges, units.begin);
  }
  return RangeSet(std::move(ranges));
}

StoredWork work_in(const Snapshot& snapshot, const Layout& layout) {
  StoredWork work;
  const auto take_group = [&](const StoredGroup& stored) {
    const Range units = layout.units_of(stored.group);
    GroupWork own{stored.group, snapshot.done.within(units), {stored.tally.begin(), stored.tally.end()}};
    for (const RangeSet& set : snapshot.surplus) {
      if (RangeSet part = set.within(units); !part.empty()) own.surplus.push_back(std::move(part));
    }
    if (layout.shape().staged) {
      own.stage_end = stored.stage_end;
      own.is_past_last_stage = own.done.size() == units.size();
      if (own.is_past_last_stage && own.stage_end != 0) own.done = own.done.within({0, own.stage_end});
      if (!own.is_past_last_stage && own.done.size() >= own.stage_end) throw Misfit();
    }
    if (own.done.empty()) throw Misfit();
    work.groups.push_back(std::move(own));
  };
  read_snapshot(snapshot, layout, take_group, [&](const Record& record) { work.records.push_back(record); });
  std::ranges::sort(work.groups, {}, &GroupWork::group);
  std::sort(work.records.begin(), work.records.end());
  const auto is_same = [](const Record& first, const Record& next) { return !(first < next); };
  work.records.erase(std::unique(work.records.begin(), work.records.end(), is_same), work.records.end());
  if (std::ranges::adjacent_find(work.groups, {}, &GroupWork::group) != work.groups.end() ||
      work.groups.size() != layout.groups_of(snapshot.done).size())
    throw Misfit();
  return work;
}

std::vector<RangeSet> joined_surplus(std::span<const GroupWork> groups, const Layout& layout) {
  std::vector<std::vector<Range>> lists;
  for (const GroupWork& work : groups) {
    lists.resize(greater(lists.size(), work.surplus.size()));
    for (std::size_t place = 0; place < work.surplus.size(); ++place)
      work.surplus[place].append_to(lists[place], layout.units_of(work.group).begin);
  }
  std::vector<RangeSet> sets;
  sets.reserve(lists.size());
  for (std::vector<Range>& ranges : lists) sets.emplace_back(std::move(ranges));
  return sets;
}

Snapshot snapshot_of(const StoredWork& work, const Layout& layout) {
  Snapshot snapshot{.done = work.done(layout), .surplus = joined_surplus(work.groups, layout)};
  std::vector<u64> open;
  std::vector<u64> finished;
  for (const GroupWork& own : work.groups)
    (own.surplus.empty() && snapshot.done.contains(layout.units_of(own.group)) ? finished : open)
        .push_back(own.group);
  write_snapshot(snapshot, layout, open, finished, work.records, [&](u64 group) {
    const GroupWork& own = *work.find(group);
    return StoredGroup{group, own.tally, own.stage_end};
  });
  return snapshot;
}

void pass_finished_stage(GroupWork& work, const Job& job, const Layout& layout) {
  work.is_past_last_stage = false;
  if (work.done.size() < lesser(work.stage_end, layout.units_of(work.group).size())) return;
  const std::optional<u64> next = next_stage_end(job, layout, work.group, work.tally.data(), work.stage_end);
  work.stage_end = next.value_or(work.stage_end);
  work.is_past_last_stage = !next;
}

}  // namespace furrow
