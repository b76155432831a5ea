#include "slime/chunk_map.hpp"

#include <spdlog/fmt/fmt.h>

#include <set>

#include "slime/stand.hpp"

namespace furrow::jobs::slime {

Grid chunk_map(const Question& question, std::string title, u64 seed, Position at) {
  constexpr i64 margin = 4;
  const Cells& cells = question.cells;
  const bool farm = question.seeks_farms();
  // From and to, relative to the match. Of far-flung notes, only the land around the first is shown.
  Position from{0, 0};
  Position to{cells.width - 1, cells.height - 1};
  if (farm || greater(cells.width, cells.height) > largest_side) {
    const Cell centre = farm ? Cell{} : cells.cells.front();
    from = {centre.dx - farm_radius, centre.dz - farm_radius};
    to = {centre.dx + farm_radius, centre.dz + farm_radius};
  }
  std::set<std::pair<i64, i64>> asked;
  for (const Cell& cell : cells.cells) asked.emplace(cell.dx, cell.dz);

  const auto label = [](i64 chunk) { return fmt::format("{} ({})", chunk, chunk * chunk_blocks); };
  Grid grid{std::move(title), fmt::format("Slime chunks are green, and {} outlined. North is up: x runs "
                                          "across and z down, as chunk (first block).",
                                          farm ? "the farm is" : "those asked about are")};
  for (i64 dx = from.x - margin; dx <= to.x + margin; ++dx) grid.column_labels.push_back(label(at.x + dx));
  for (i64 dz = from.z - margin; dz <= to.z + margin; ++dz) {
    grid.row_labels.push_back(label(at.z + dz));
    for (i64 dx = from.x - margin; dx <= to.x + margin; ++dx) {
      grid.cells.push_back({is_slime(seed, chunk_term(at.x + dx, at.z + dz)),
                            farm ? is_in_farm(dx, dz) : asked.contains({dx, dz})});
    }
  }
  if (!farm || question.fewest) return grid;

  const Stand stand = best_stand(seed, at);
  const auto in_cells = [](double blocks) { return blocks / chunk_blocks; };
  for (const double radius : {0, least_spawn_distance, most_spawn_distance}) {
    grid.rings.push_back(
        {in_cells(static_cast<double>(stand.x - (at.x + from.x - margin) * chunk_blocks) + 0.5),
         in_cells(static_cast<double>(stand.z - (at.z + from.z - margin) * chunk_blocks) + 0.5),
         in_cells(radius)});
  }
  grid.legend = fmt::format(
      "Type the seed {}, and go to the red dot with \"/tp @s {} ~ {}\". Between the rings, {} to {} blocks "
      "from there, lie {} blocks of slime chunks. Slimes spawn in them below y = 40. {}",
      static_cast<i64>(seed), stand.x, stand.z, least_spawn_distance, most_spawn_distance, stand.blocks,
      grid.legend);
  return grid;
}

}  // namespace furrow::jobs::slime
