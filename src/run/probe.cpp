#include "run/probe.hpp"

#include "furrow/hash.hpp"

namespace furrow {

RangeSet probe_units(const Layout& layout) {
  constexpr u64 probes = 3;
  if (!layout.shape().same_on_all_devices || layout.shape().health_check || layout.shape().survey) return {};
  std::vector<Range> units;
  for (u64 probe = 0; probe < probes; ++probe) {
    // In a job with stages, that is the first unit of a group, which its first stage always has.
    const u64 unit = layout.part({probe, probes}).begin;
    units.push_back({unit, unit + 1});
  }
  return RangeSet(std::move(units));
}

u64 hash_of_probe(const TallyList& tallies, std::span<const Record> sorted) {
  Hash hash;
  for (const u64 word : tallies.words) hash.add(word);
  for (const Record& record : sorted) {
    for (const u64 word : record.items) hash.add(word);
  }
  return hash.value() | 1;
}

}  // namespace furrow
