#include "price/sobol_table.hpp"

#include <boost/random/sobol.hpp>

#include "price/samplers.hpp"

namespace furrow::jobs::price {
namespace {

std::vector<u32> make_directions() {
  constexpr u32 dimensions = SobolSampler::dimensions;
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

}  // namespace

const std::vector<u32>& sobol_directions() {
  static const std::vector<u32> table = make_directions();
  return table;
}

}  // namespace furrow::jobs::price
