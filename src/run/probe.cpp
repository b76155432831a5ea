#include "run/probe.hpp"

#include "run/identity.hpp"

namespace furrow {
namespace {

/// Where units start small, one would tell little. So a probe takes some more, as far as they are a small
/// part of the job, whose items may be heavy.
u64 units_in_probe(const Layout& layout, u64 first) {
  if (!layout.shape().items_before) return 1;
  const std::array rest = {Range{first, layout.units_of(layout.group_of(first)).end}};
  const double items = std::min(layout.shape().items / 4096, 128.0);
  return greater<u64>(layout.units_for(items, RangeCursor(rest)), 1);
}

/// None where the tallies need not agree, or the job is there to find a device that differs. The choice is
/// part of the stored format.
RangeSet probe_units(const Layout& layout) {
  constexpr u64 probes = 3;
  if (!layout.shape().same_on_all_devices || layout.shape().health_check) return {};
  std::vector<Range> units;
  for (u64 probe = 0; probe < probes; ++probe) {
    // In a job with stages, that is the first unit of a group, which its first stage always has.
    const u64 unit = layout.part({probe, probes}).begin;
    units.push_back({unit, unit + units_in_probe(layout, unit)});
  }
  return RangeSet(std::move(units));
}

}  // namespace

u64 agreed_probe(const Context& context, const Layout& layout, Workers& workers, u64 stored) {
  Cluster& cluster = context.cluster;
  const Placement& placement = context.placement;
  std::vector<u64> probes;
  cluster.together([&] { probes = workers.probe(probe_units(layout)); });
  probes = cluster.all_gather(probes, placement.first_workers());
  cluster.on_root([&] {
    const auto odd = std::find_if(probes.begin(), probes.end(),
                                  [&](u64 probe) { return probe != (stored != 0 ? stored : probes[0]); });
    if (odd == probes.end()) return;
    throw InputError(fmt::format(
        "the same units give other tallies on {} than {}, so their work cannot be summed. {}. Mend that{}",
        placement.describe_worker(static_cast<std::size_t>(odd - probes.begin())),
        stored != 0 ? "in the stored run" : "on " + placement.describe_worker(0), likely_causes,
        stored != 0
            ? ", go back to the build and the kind of device that began the run, or start over with --fresh"
            : ", or use one kind of device"));
  });
  return probes.front();
}

}  // namespace furrow
