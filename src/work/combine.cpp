#include "work/combine.hpp"

#include <map>
#include <utility>

#include "work/record_list.hpp"
#include "work/tally_list.hpp"

namespace furrow {
namespace {

/// One part's work on a group.
struct Holder {
  std::size_t part;
  const GroupWork* work;
};

/// Calls visit(holders) for each group, in their order.
void for_each_group(std::span<const PartWork> parts, const std::function<void(std::span<Holder>)>& visit) {
  std::vector<Holder> all;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (const GroupWork& work : parts[part].work.groups) all.push_back({part, &work});
  }
  std::ranges::stable_sort(all, {}, [](const Holder& holder) { return holder.work->group; });
  for (auto first = all.begin(); first != all.end();) {
    const auto end = std::find_if(first, all.end(),
                                  [&](const Holder& next) { return next.work->group != first->work->group; });
    visit(std::span(std::exchange(first, end), end));
  }
}

struct Choice {
  std::vector<Holder> holders;
  u64 gain = 0;  ///< The units that they cover, less those that they count too often.
};

Choice choose_in_order(std::span<const Holder> holders, bool may_subtract) {
  Choice choice;
  RangeSet covered;
  for (const Holder& holder : holders) {
    const u64 added = (holder.work->done - covered).size();
    const u64 cost = holder.work->done.size() - added + holder.work->surplus_size();
    if (added <= cost || (cost > 0 && !may_subtract)) continue;
    choice.holders.push_back(holder);
    choice.gain += added - cost;
    covered = covered | holder.work->done;
  }
  return choice;
}

std::vector<Holder> choose(std::span<Holder> holders, std::span<const PartWork> parts, const Shape& shape) {
  std::ranges::stable_sort(holders, std::greater(), [](const Holder& holder) {
    const u64 done = holder.work->done.size();
    return std::pair(holder.work->is_past_last_stage, done - lesser(done, holder.work->surplus_size()));
  });
  // Each part that works on a staged group starts from its first unit, so the furthest has the most.
  if (shape.staged || holders.size() == 1) return {holders.front()};
  const Choice largest_first = choose_in_order(holders, !shape.health_check);
  std::stable_partition(holders.begin(), holders.end(),
                        [&](const Holder& holder) { return parts[holder.part].is_share; });
  const Choice shares_first = choose_in_order(holders, !shape.health_check);
  return shares_first.gain > largest_first.gain ? shares_first.holders : largest_first.holders;
}

void add_surplus(std::vector<RangeSet>& sets, RangeSet more) {
  for (RangeSet& set : sets) {
    RangeSet again = set & more;
    set = set | more;
    more = std::move(again);
  }
  if (!more.empty()) sets.push_back(std::move(more));
}

void add_work(GroupWork& sum, const GroupWork& more) {
  add_surplus(sum.surplus, sum.done & more.done);
  for (const RangeSet& set : more.surplus) add_surplus(sum.surplus, set);
  sum.done = sum.done | more.done;
  add_words(more.tally, sum.tally.data());
}

}  // namespace

std::optional<Disagreement> find_disagreement(std::span<const PartWork> parts) {
  std::optional<Disagreement> found;
  for_each_group(parts, [&](std::span<Holder> holders) {
    if (found || holders.size() == 1) return;
    std::map<RangeSet, Holder> by_units;
    for (const Holder& holder : holders) {
      const GroupWork& work = *holder.work;
      if (!parts[holder.part].is_exact || !work.surplus.empty()) continue;
      // All that are past their last stage must have ended alike.
      const Holder first =
          by_units.emplace(work.is_past_last_stage ? RangeSet() : work.done, holder).first->second;
      if (first.work->tally != work.tally) found = {first.part, holder.part, work.group};
    }
  });
  return found;
}

Combined combine(std::span<const PartWork> parts, const Layout& layout) {
  Combined combined{{}, std::vector<bool>(parts.size())};
  for_each_group(parts, [&](std::span<Holder> holders) {
    const std::vector<Holder> chosen = choose(holders, parts, layout.shape());
    for (const Holder& holder : chosen) {
      combined.is_used[holder.part] = true;
      if (&holder == chosen.data()) {
        combined.work.groups.push_back(*holder.work);
      } else {
        add_work(combined.work.groups.back(), *holder.work);
      }
    }
  });
  // Those of a part that is left out are true all the same.
  RecordList records(layout.shape().max_records);
  for (const PartWork& part : parts) {
    for (const Record& record : part.work.records) records.add(record);
  }
  combined.work.records = records.sorted();
  return combined;
}

}  // namespace furrow
