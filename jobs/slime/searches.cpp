#include "slime/searches.hpp"

#include "slime/farm_searches.hpp"
#include "slime/odds.hpp"
#include "slime/place_kernel.hpp"
#include "slime/scan_kernel.hpp"
#include "slime/solve_tables.hpp"

namespace furrow::jobs::slime {
namespace {

constexpr double world_positions = 4.0 * world_edge * world_edge;

Shape over_seeds(const Question& question, u64 units_per_position) {
  const double matches = expected_matches(question);
  u64 units = 0;
  if (__builtin_mul_overflow(question.area.positions(), units_per_position, &units) || matches > 0x1p63) {
    throw InputError(
        "the area is too large for this pattern and method: its units of work or its matches would pass "
        "2^63; split it");
  }
  if (question.area.positions() > 1) return over_positions(question, units);
  Shape shape{
      .group_units = {units}, .item_name = "seeds", .items = static_cast<double>(question.window.count)};
  if (question.kind == Question::Kind::scan) {
    shape.projection_name = "2^48 seeds";
    shape.projection_items = static_cast<double>(seed_space);
  }
  return shape;
}

template <class Body>
Kernel bind_with_pattern(Body body, const Question& question, Device& device) {
  body.pattern = question.pattern(device.upload<Cell>(question.cells.cells));
  return device.bind(body);
}

Search scan(const Question& question) {
  const ScanKernel body{{}, question.area, question.window};
  return {over_seeds(question, body.units_per_position()),
          [&question, body, masks = CellSieve::masks()](Device& device) {
            ScanKernel loaded = body;
            loaded.masks = device.upload<u64>(masks.items);
            return bind_with_pattern(loaded, question, device);
          },
          [body](u64 seed, Position at) {
            return body.area.number_of(at) * body.units_per_position() +
                   ((seed - body.window.start) & seed_mask) / ScanKernel::seeds_per_unit;
          }};
}

Search solve(const Question& question) {
  const SolveKernel body{
      {},
      question.area,
      question.window,
      unit_low_bits(question.cells.slime_cells, question.tolerance, question.area.positions())};
  Shape shape = over_seeds(question, body.units_per_position());
  shape.gpu_threads_per_unit = 32;
  return {shape,
          [&question, body, tables = SolveTables(question.window)](Device& device) {
            SolveKernel loaded = body;
            loaded.may_be_slime = device.upload<u64>(tables.may_be_slime);
            loaded.near = device.upload<u32>(tables.near);
            loaded.in_window_before = device.upload<u32>(tables.in_window_before);
            return bind_with_pattern(loaded, question, device);
          },
          [body](u64 seed, Position at) {
            return body.area.number_of(at) * body.units_per_position() + (seed % lows >> body.unit_low_bits);
          }};
}

Search place(const Question& question, u64 seed) {
  const PlaceKernel body{{}, question.area, seed};
  return {over_positions(question, blocks_for(question.area.positions(), PlaceKernel::positions_per_unit)),
          [&question, body](Device& device) { return bind_with_pattern(body, question, device); },
          [body](u64 /*seed*/, Position at) {
            return body.area.number_of(at) / PlaceKernel::positions_per_unit;
          }};
}

}  // namespace

Shape over_positions(const Question& question, u64 units) {
  // Notes fix their own place, so no wider search is in question.
  if (question.from_notes()) return {.group_units = {units}, .item_name = "positions", .items = 1};
  return {.group_units = {units},
          .item_name = "positions",
          .items = static_cast<double>(question.area.positions()),
          .projection_name = "the whole world",
          .projection_items = world_positions};
}

Search search_for(const Question& question) {
  if (question.seeks_farms()) return search_for_farms(question);
  if (question.world_seed) return place(question, static_cast<u64>(*question.world_seed));
  return question.kind == Question::Kind::scan ? scan(question) : solve(question);
}

bool is_true_match(const Question& question, const Record& match) {
  if (question.seeks_farms()) {
    Farm farm = question.farm_in(match);
    if (!question.area.contains(farm.centre)) return false;
    farm.count = slime_chunks_around(farm.seed, farm.centre);
    const Record right = question.farm_records().record_of(farm);
    return std::ranges::equal(match.items, right.items) &&
           (question.fewest ? farm.count <= question.count_limit : farm.count >= question.count_limit);
  }
  const Position at = position_in(match);
  if (match[3] != 0 || !question.area.contains(at)) return false;
  const u64 seed = question.world_seed ? static_cast<u64>(*question.world_seed) : match[0];
  const bool is_sought =
      question.world_seed ? match[0] == 0 : seed <= seed_mask && question.window.contains(seed);
  return is_sought && question.pattern(question.cells.cells.data()).fits(seed, at);
}

}  // namespace furrow::jobs::slime
