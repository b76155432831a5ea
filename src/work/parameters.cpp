#include "work/parameters.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace furrow {

ParameterChanges Parameters::set(std::span<const StageParameters> given) {
  std::vector<Range> differing;
  for (const auto& [first, values] : given) {
    if (values.empty()) continue;
    if (first > values_.size() || values.size() > values_.size() - first)
      throw std::logic_error("Job::stage_parameters gave values beyond Shape::parameters");
    for (u64 place = first; place < first + values.size(); ++place) {
      const double value = values[place - first];
      // By their bits, since -0 equals 0 and a NaN equals nothing.
      if (std::bit_cast<u64>(std::exchange(values_[place], value)) == std::bit_cast<u64>(value)) continue;
      if (differing.empty() || differing.back().end != place) differing.push_back({place, place});
      ++differing.back().end;
    }
  }
  const RangeSet places(std::move(differing));
  changed_ = changed_ | places;
  ParameterChanges changes{places.ranges(), {}};
  places.for_each([&](u64 place) { changes.values.push_back(values_[place]); });
  return changes;
}

void Parameters::apply(const ParameterChanges& changes) {
  const RangeSet places(changes.places);
  changed_ = changed_ | places;
  auto value = changes.values.begin();
  places.for_each([&](u64 place) { values_[place] = *value++; });
}

RangeSet Parameters::take_changed() { return std::exchange(changed_, {}); }

}  // namespace furrow
