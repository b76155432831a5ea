#include "slime/growth.hpp"

#include "slime/scan_kernel.hpp"

namespace furrow::jobs::slime {
namespace {

Position last_of(const Area& area) { return area.at(area.positions() - 1); }

/// The sizes of a job over a rectangle, both ends included, and a window.
Fields options_for(const Question& question, Position first, Position last, Window window) {
  Fields options;
  if (!question.from_notes()) {
    options.emplace_back("area", std::vector{std::to_string(first.x), std::to_string(first.z),
                                             std::to_string(last.x), std::to_string(last.z)});
  }
  if (question.has_window())
    options.insert(options.end(), {{"count", window.count}, {"start", window.start}});
  return options;
}

}  // namespace

std::optional<Growth> growth_between(const Question& smaller, const Question& larger) {
  if (smaller.kind != larger.kind) return std::nullopt;
  if (larger.kind == Question::Kind::pairs) {
    if (smaller.area.positions() != larger.area.positions() || !larger.area.contains(smaller.area.corner) ||
        !larger.area.contains(last_of(smaller.area))) {
      throw InputError(
          "a search for farms of all seeds grows by --effort alone, since another area has other richest "
          "pairs. "
          "Start that one with another --out");
    }
    return Growth{[effort = smaller.effort](std::size_t /*group*/) { return effort; }};
  }
  const Position inner_first = smaller.area.corner;
  const Position inner_last = last_of(smaller.area);
  const Window inner = smaller.window;
  if (!larger.area.contains(inner_first) || !larger.area.contains(inner_last) ||
      larger.window.count < inner.count)
    return std::nullopt;
  if (larger.kind == Question::Kind::scan && larger.area.positions() == 1)
    return Growth{[inner](std::size_t /*group*/) { return inner.count / ScanKernel::seeds_per_unit; }};

  // The new seeds at the old positions, and all the seeds to their west, east, north and south.
  std::vector<Fields> additions;
  const auto add = [&](Position first, Position last, Window window) {
    if (first.x <= last.x && first.z <= last.z) additions.push_back(options_for(larger, first, last, window));
  };
  if (larger.window.count > inner.count) {
    const u64 start = inner.start + inner.count;
    add(inner_first, inner_last,
        {larger.seeks_farms() ? start : start & seed_mask, larger.window.count - inner.count});
  }
  const Position first = larger.area.corner;
  const Position last = last_of(larger.area);
  add(first, {inner_first.x - 1, last.z}, larger.window);
  add({inner_last.x + 1, first.z}, last, larger.window);
  add({inner_first.x, first.z}, {inner_last.x, inner_first.z - 1}, larger.window);
  add({inner_first.x, inner_last.z + 1}, {inner_last.x, last.z}, larger.window);
  return Growth{.additions = std::move(additions)};
}

}  // namespace furrow::jobs::slime
