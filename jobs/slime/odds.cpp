#include "slime/odds.hpp"

#include <spdlog/fmt/fmt.h>

#include <cmath>
#include <numeric>

#include "slime/circle.hpp"

namespace furrow::jobs::slime {
namespace {

constexpr double slime_share = 0.1;

/// False matches that differ from the true seed only by a small turn of the circle, which few cells notice.
double kin(const Question& question) {
  const double slime = question.cells.slime_cells;
  const double others = static_cast<double>(question.cells.cells.size()) - slime;
  // Turning either way, a slime cell leaves the arc within a fifth of a turn, and half of the others can
  // enter it.
  const double crossings_per_step = (slime / (2 * slime_share) + others / 2 / (1 - slime_share)) / tops;
  const double turns = 2 * (question.tolerance + 1) / (crossings_per_step + 1.0 / tops);
  // Some changes of the middle bits are nearly a turn as well. This is a fit to simulated worlds with 14 to
  // 40 notes.
  const double variants = 1 + 12 * std::pow(0.75, greater(slime - question.tolerance, 12.0) - 18);
  return turns * variants * static_cast<double>(question.window.count) / static_cast<double>(seed_space);
}

}  // namespace

double chance_of_few_wrong(const std::vector<Trials>& trials, u32 most_wrong) {
  std::vector<double> chances(most_wrong + 1);  // of each number wrong so far
  chances[0] = 1;
  for (const auto& [count, right] : trials) {
    for (u32 trial = 0; trial < count; ++trial) {
      for (u32 wrong = most_wrong; wrong > 0; --wrong)
        chances[wrong] = chances[wrong] * right + chances[wrong - 1] * (1 - right);
      chances[0] *= right;
    }
  }
  return std::accumulate(chances.begin(), chances.end(), 0.0);
}

double expected_matches(const Question& question, u32 more_slime_cells) {
  const u32 slime = question.cells.slime_cells;
  const auto others = static_cast<u32>(question.cells.cells.size()) - slime;
  const u64 seeds = question.world_seed ? 1 : question.window.count;
  return static_cast<double>(seeds) * static_cast<double>(question.area.positions()) *
         chance_of_few_wrong({{slime + more_slime_cells, slime_share}, {others, 1 - slime_share}},
                             question.tolerance);
}

Fields forecast(const Question& question) {
  constexpr double settled = 0.01;
  u32 more_slime = 0;
  while (expected_matches(question, more_slime) > settled) ++more_slime;
  const double related = kin(question);
  const std::string halvings =
      fmt::format("about {:.0f} at the chunks that check_next names, one run after another",
                  std::ceil(std::log2(1 + related)));
  return {
      {"false_matches_expected", fmt::format("about {:.2g} unrelated seeds, and {:.0f} close to the true one",
                                             expected_matches(question), related)},
      {"notes_to_settle", more_slime == 0 ? halvings
                                          : fmt::format("{} more slime chunk{} anywhere, then {}", more_slime,
                                                        more_slime == 1 ? "" : "s", halvings)}};
}

std::optional<Position> best_chunk_to_check(const Question& question, std::span<const Record> matches) {
  constexpr i64 farthest = 128;
  constexpr std::size_t most_tried = 512;
  std::vector<u64> seeds;
  for (std::size_t index = 0; index < matches.size(); index += blocks_for(matches.size(), most_tried))
    seeds.push_back(matches[index][0]);
  const Cell first = question.cells.cells.front();
  const Position home{question.area.corner.x + first.dx, question.area.corner.z + first.dz};

  std::optional<Position> best;
  std::size_t best_minority = 0;
  for (i64 ring = 1; ring <= farthest && 3 * best_minority < seeds.size(); ++ring) {
    for (i64 dx = -ring; dx <= ring; ++dx) {
      for (i64 dz = -ring; dz <= ring; dz += std::abs(dx) == ring ? 1 : 2 * ring) {
        const Position chunk{home.x + dx, home.z + dz};
        std::size_t slime = 0;
        for (const u64 seed : seeds) slime += is_slime(seed, chunk_term(chunk.x, chunk.z)) ? 1 : 0;
        const std::size_t minority = lesser(slime, seeds.size() - slime);
        if (minority <= best_minority || greater(std::abs(chunk.x), std::abs(chunk.z)) >= world_edge)
          continue;
        best = chunk;
        best_minority = minority;
      }
    }
  }
  return best;
}

}  // namespace furrow::jobs::slime
