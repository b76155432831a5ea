#include "price/engine/sobol_table.hpp"

#include <boost/random/sobol.hpp>

#include <vector>

namespace furrow::jobs::price {
namespace {

std::vector<u32> make_directions() {
  constexpr u32 dimensions = SobolTables::dimensions;
  boost::random::sobol engine(dimensions);
  std::vector<u32> table(std::size_t{dimensions} * 1024);
  for (u32 bit = 0; bit < 32; ++bit) {
    // The engine skips the origin and goes in Gray's order, where point 2^(bit + 1) - 1 is this bit's
    // direction number.
    engine.seed((u64{2} << bit) - 2);
    for (u32 dimension = 0; dimension < dimensions; ++dimension) {
      const u64 direction = engine();
      u32 reversed = 0;
      for (u32 place = 0; place < 32; ++place)
        reversed |= static_cast<u32>(direction >> (63 - place) & 1) << place;
      for (u32 byte = 0; byte < 256; ++byte)
        table[(bit / 8 * 256 + byte) * dimensions + dimension] ^= (byte >> bit % 8 & 1) * reversed;
    }
  }
  return table;
}

ListedSplit* list_splits(ListedSplit* next, u32 scale, u32 offset, u32 first, u32 normals) {
  if (normals < 2) return next;
  const u32 early = normals / 2;
  *next++ = {Split::of(normals), scale, offset, first, first + early};
  next = list_splits(next, 2 * scale, 2 * offset, first, early);
  return list_splits(next, 2 * scale, 2 * offset + 1, first + early, normals - early);
}

std::vector<ListedSplit> make_splits() {
  constexpr std::size_t places = SobolTables::short_stretch;
  std::vector<ListedSplit> table((places + 1) * places);
  for (u32 normals = 2; normals <= places; ++normals) list_splits(&table[normals * places], 1, 0, 0, normals);
  return table;
}

struct Tables {
  std::vector<u32> directions = make_directions();
  std::vector<ListedSplit> splits = make_splits();
};

const Tables& tables() {
  static const Tables made;
  return made;
}

}  // namespace

SobolTables host_sobol_tables() { return {tables().directions.data(), tables().splits.data()}; }

SobolTables upload_sobol_tables(Device& device) {
  return {device.upload<u32>(tables().directions), device.upload<ListedSplit>(tables().splits)};
}

}  // namespace furrow::jobs::price
