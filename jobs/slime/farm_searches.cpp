#include "slime/farm_searches.hpp"

#include <algorithm>

#include "slime/farm_kernel.hpp"
#include "slime/pair_kernel.hpp"
#include "slime/ranking.hpp"

namespace furrow::jobs::slime {
namespace {

/// Its place among the worlds that the question names.
std::optional<u64> world_number(const Question& question, u64 seed) {
  if (question.world_seed) return 0;
  if (question.has_window()) {
    const u64 number = seed - question.window.start;
    return number < question.window.count ? std::optional(number) : std::nullopt;
  }
  const auto place = std::lower_bound(question.seeds.begin(), question.seeds.end(), static_cast<i64>(seed));
  if (place == question.seeds.end() || *place != static_cast<i64>(seed)) return std::nullopt;
  return place - question.seeds.begin();
}

Search every_centre(const Question& question) {
  const Area& area = question.area;
  const FarmRecords form = question.farm_records();
  // A GPU's threads wait for the longest of their strips, so in many small areas the strips are made alike.
  const u64 strip_rows = form.one_world
                             ? FarmKernel::most_strip_rows
                             : blocks_for(area.height, blocks_for(area.height, FarmKernel::most_strip_rows));
  const FarmKernel body{area, form, form.key_of(question.count_limit), strip_rows,
                        form.one_world ? static_cast<u64>(*question.world_seed) : question.window.start};
  std::vector<u64> x_terms((body.units_across() - 1) * FarmKernel::strip_centres + 64);
  i64 x = area.corner.x - farm_radius;
  for (u64& term : x_terms) term = x_term(x++);

  Shape shape = over_positions(question, body.units_per_world());
  if (!form.one_world) {
    const u64 worlds = question.has_window() ? question.window.count : question.seeds.size();
    if (static_cast<double>(worlds) * static_cast<double>(area.positions()) > 0x1p63)
      throw InputError("the seeds times the area's centres pass 2^63; take fewer seeds, or a smaller area");
    shape = {.group_units = {worlds * body.units_per_world()},
             .item_name = "seeds",
             .items = static_cast<double>(worlds)};
  }
  return {shape,
          [&question, body, x_terms = std::move(x_terms)](Device& device) {
            FarmKernel loaded = body;
            loaded.x_terms = device.upload<u64>(x_terms);
            if (!question.seeds.empty()) loaded.seeds = device.upload<i64>(question.seeds);
            return device.bind(loaded);
          },
          [&question, body](u64 seed, Position at) -> std::optional<u64> {
            const std::optional<u64> world = world_number(question, seed);
            if (!world) return std::nullopt;
            return *world * body.units_per_world() +
                   static_cast<u64>(at.x - body.area.corner.x) / FarmKernel::strip_centres *
                       body.units_down() +
                   static_cast<u64>(at.z - body.area.corner.z) / body.strip_rows;
          }};
}

Search richest_pairs(const Question& question) {
  const auto ranking = std::make_shared<Ranking>(question.area, question.effort);
  std::vector<u32> least_squares;
  for (u32 points = 0; points <= farm_chunks; ++points)
    least_squares.push_back(least_square_for(question.count_limit, points));
  return {{.group_units = {question.effort},
           .tally_words = PairKernel::tally_words,
           .item_name = "pairs",
           .items = static_cast<double>(question.effort),
           .gpu_threads_per_unit = 32},
          [&question, ranking, least_squares](Device& device) {
            return device.bind(
                PairKernel{question.area, question.count_limit, device.upload(ranking->pairs(device)),
                           device.upload<u32>(least_squares), device.upload<Cell>(farm_cells.items)});
          },
          [&question, ranking](u64 seed, Position at) -> std::optional<u64> {
            if (seed > seed_mask) return std::nullopt;
            const auto low = static_cast<u32>(seed % lows);
            const u64 word = Pair::of(even_chunks_around(low, at), low, question.area.number_of(at)).word;
            const std::span<const Pair> pairs = ranking->pairs();
            const auto place =
                std::partition_point(pairs.begin(), pairs.end(), [&](Pair pair) { return pair.word < word; });
            if (place == pairs.end()) return std::nullopt;
            return place - pairs.begin();
          }};
}

}  // namespace

Search search_for_farms(const Question& question) {
  return question.kind == Question::Kind::pairs ? richest_pairs(question) : every_centre(question);
}

double share_covered(const Question& question, const Totals& totals) {
  return static_cast<double>(totals.tally(0)[PairKernel::searched]) /
         static_cast<double>(question.area.positions() * lows);
}

Fields summarise_pairs(const Question& question, const Totals& totals) {
  const u64* tally = totals.tally(0);
  const u64 pairs = tally[PairKernel::searched];
  return {{"pairs", pairs},
          {"share_covered", share_covered(question, totals)},
          {"mean_even_chunks",
           pairs == 0 ? Value()
                      : static_cast<double>(tally[PairKernel::even_chunks]) / static_cast<double>(pairs)}};
}

}  // namespace furrow::jobs::slime
