#include "forms/collector_plans.hpp"

#include <spdlog/fmt/fmt.h>

#include "base/format.hpp"
#include "furrow/kernels/bins.hpp"

namespace furrow::forms {
namespace {

using detail::CollectorPlan;
using detail::QuantileWindow;

constexpr u64 most_bins = 10'000;
/// The 48 KB that any GPU gives a block.
constexpr u64 most_window_words = 12 * 1024;
constexpr u64 row_words = detail::QuantileTally<false>::bins;

u64 quantile_words(CollectorKind kind, u32 octaves) {
  return is_weighted(kind) ? detail::QuantileTally<true>::words(octaves)
                           : detail::QuantileTally<false>::words(octaves);
}

u64 histogram_words(CollectorKind kind, u64 bins) {
  return bins *
         (is_weighted(kind) ? detail::HistogramTally<true>::rows : detail::HistogramTally<false>::rows);
}

void prepare_histogram(const std::string& name, CollectorPlan& plan) {
  const double scale = static_cast<double>(plan.bins) / (plan.high - plan.low);
  if (plan.bins == 0 || plan.bins > most_bins || !(scale > 0 && scale < 1e308)) {
    throw InputError(
        fmt::format("the histogram {} has {} bins from {} to {}; give it 1 to {} bins, and finite ends of "
                    "which the first is the lower",
                    printable(name), plan.bins, plan.low, plan.high, most_bins));
  }
  // Rounded up, so that a value on an edge is never put in the bin below.
  plan.bins_per_width = std::fma(scale, plan.high - plan.low, -static_cast<double>(plan.bins)) < 0
                            ? std::nextafter(scale, HUGE_VAL)
                            : scale;
}

}  // namespace

CollectorPlans::CollectorPlans(std::span<const CollectorMember> members, const std::byte* functor,
                               u64 first_word, u32 octaves)
    : plans(members.size()), tally_words(first_word) {
  const auto quantiles = static_cast<u64>(std::ranges::count_if(
      members, [](const CollectorMember& member) { return !is_histogram(member.kind); }));
  const u64 histograms = members.size() - quantiles;
  const auto give_window = [&](CollectorPlan& plan, u64 words) {
    plan.first_window = static_cast<u32>(window_words);
    plan.window_words = static_cast<u32>(words);
    window_words += words;
  };
  for (std::size_t place = 0; place < members.size(); ++place) {
    const CollectorMember& member = members[place];
    CollectorPlan& plan = plans[place];
    memcpy(&plan, functor + member.offset, sizeof plan);
    plan.first_word = static_cast<u32>(tally_words);
    if (!is_histogram(member.kind)) {
      plan.octaves = octaves;
      tally_words += quantile_words(member.kind, octaves);
      continue;
    }
    prepare_histogram(member.name, plan);
    plan.first_scratch = scratch_words;
    scratch_words += detail::HistogramBins<false>::scratch_words(plan.bins);
    tally_words += histogram_words(member.kind, plan.bins);
    give_window(plan, lesser(histogram_words(member.kind, plan.bins),
                             most_window_words / (histograms + 2 * lesser<u64>(quantiles, 1))));
  }
  const u64 each = quantiles == 0 ? 0 : (most_window_words - window_words) / quantiles;
  for (std::size_t place = 0; place < members.size(); ++place) {
    if (!is_histogram(members[place].kind) && each >= QuantileWindow::first_bin + row_words)
      give_window(plans[place], each);
  }
  if (tally_words > u64{1} << 28)
    throw InputError("the collectors need over 2 GB for each point; use fewer, or smaller ones");
}

void CollectorPlans::write_to(std::span<const CollectorMember> members, std::byte* functor) const {
  for (std::size_t place = 0; place < members.size(); ++place)
    memcpy(functor + members[place].offset, &plans[place], sizeof plans[place]);
}

u32 usual_octaves(std::span<const CollectorMember> members, u64 points) {
  constexpr u64 point_words = u64{1} << 20;
  constexpr u64 job_words = u64{1} << 23;
  u32 octaves = 512;
  for (; octaves > 128; octaves /= 2) {
    u64 words = 0;
    for (const CollectorMember& member : members)
      words += is_histogram(member.kind) ? 0 : quantile_words(member.kind, octaves);
    if (words <= point_words && words * points <= job_words) break;
  }
  return octaves;
}

}  // namespace furrow::forms
