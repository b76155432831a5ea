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
        table[dimension * 1024 + bit / 8 * 256 + byte] ^= (byte >> bit % 8 & 1) * reversed;
    }
  }
  return table;
}

std::vector<Split> make_splits() {
  std::vector<Split> table(SobolTables::listed_splits);
  for (u32 normals = 2; normals < table.size(); ++normals) table[normals] = Split::of(normals);
  return table;
}

struct Tables {
  std::vector<u32> directions = make_directions();
  std::vector<Split> splits = make_splits();
};

const Tables& tables() {
  static const Tables made;
  return made;
}

}  // namespace

SobolTables host_sobol_tables() { return {tables().directions.data(), tables().splits.data()}; }

SobolTables upload_sobol_tables(Device& device) {
  return {device.upload<u32>(tables().directions), device.upload<Split>(tables().splits)};
}

}  // namespace furrow::jobs::price
