#include "work/carry.hpp"

#include <utility>

#include "work/stages.hpp"

namespace furrow {

Carry::Carry(const Layout& smaller, const Layout& larger, std::vector<GroupCarry> groups)
    : smaller_(smaller), larger_(larger), groups_(std::move(groups)) {
  for (u64 group = 0; group < groups_.size(); ++group) {
    GroupCarry& carry = groups_[group];
    carry.same_units = lesser(carry.same_units, smaller.units_of(group).size());
    if (smaller.shape().staged != larger.shape().staged) carry.same_units = 0;
    if (carry.same_units > 0 && smaller.words_of(group) != larger.words_of(carry.group))
      throw std::logic_error("a job's tallies must keep their width when it grows");
  }
}

/// Where a group's stages ended is not known of a run in format 1, so neither is what its tally holds.
u64 Carry::same_units_of(const GroupWork& work) const {
  return smaller_.shape().staged && work.stage_end == 0 ? 0 : groups_[work.group].same_units;
}

bool Carry::is_lost(const GroupWork& work) const { return same_units_of(work) == 0 && work.done.size() > 1; }

u64 Carry::groups_lost(const StoredWork& work) const {
  return static_cast<u64>(
      std::ranges::count_if(work.groups, [&](const GroupWork& own) { return is_lost(own); }));
}

std::vector<RangeSet> Carry::cut(StoredWork& work) const {
  // Only computing a unit again tells which records are its.
  std::erase_if(work.groups, [&](const GroupWork& own) {
    return is_lost(own) || (work.records.empty() && own.done.ranges().front().begin >= same_units_of(own));
  });
  std::vector<GroupWork> excess;
  for (GroupWork& own : work.groups) {
    const RangeSet same(Range{0, same_units_of(own)});
    std::vector<RangeSet> changed;
    const auto keep_same = [&](RangeSet& set) {
      if (RangeSet rest = set - same; !rest.empty()) changed.push_back(std::move(rest));
      set = set & same;
    };
    keep_same(own.done);
    std::ranges::for_each(own.surplus, keep_same);
    std::erase(own.surplus, RangeSet());
    if (!changed.empty()) excess.push_back({own.group, {}, {}, std::move(changed)});
  }
  return joined_surplus(excess, smaller_);
}

void Carry::renumber(StoredWork& work, const Job& larger) const {
  std::erase_if(work.groups, [](const GroupWork& own) { return own.done.empty(); });
  for (GroupWork& own : work.groups) own.group = groups_[own.group].group;
  std::ranges::sort(work.groups, {}, &GroupWork::group);
  if (!larger_.shape().staged) return;
  for_each_group_at(larger_, work.groups.size(),
                    [&](u64 place) { pass_finished_stage(work.groups[place], larger, larger_); });
}

RangeSet Carry::moved(const RangeSet& units) const {
  std::vector<Range> ranges;
  smaller_.groups_of(units).for_each([&](u64 group) {
    const Range there = larger_.units_of(groups_[group].group);
    if (larger_.shape().staged) return ranges.push_back(there);
    (units.within(smaller_.units_of(group)) & RangeSet(Range{0, there.size()}))
        .append_to(ranges, there.begin);
  });
  return RangeSet(std::move(ranges));
}

RangeSet Carry::scope(const RangeSet& before, Shard shard) const {
  // Shards of a job that had no stages may share a group, which each then computes whole.
  const RangeSet added = RangeSet(Range{0, larger_.units()}) - moved(RangeSet(Range{0, smaller_.units()}));
  return moved(before) | larger_.parts_of(added, shard.count)[shard.index];
}

std::pair<RangeSet, RangeSet> Carry::samples() const {
  std::vector<u64> kept;
  for (u64 group = 0; group < groups_.size(); ++group) {
    if (groups_[group].same_units > 0) kept.push_back(group);
  }
  if (kept.empty()) return {};
  std::vector<Range> here;
  std::vector<Range> there;
  for (const u64 group : {kept.front(), kept[kept.size() / 2], kept.back()}) {
    const GroupCarry carry = groups_[group];
    // A later stage may need parameters, and may take long.
    const u64 last = smaller_.shape().staged ? 0 : carry.same_units - 1;
    const RangeSet units({{0, 1}, {last, last + 1}});
    units.append_to(here, smaller_.units_of(group).begin);
    units.append_to(there, larger_.units_of(carry.group).begin);
  }
  return {RangeSet(std::move(here)), RangeSet(std::move(there))};
}

}  // namespace furrow
