#pragma once

#include <vector>

#include "furrow/portable.hpp"

namespace furrow::jobs::price {

/// SobolSampler::Tables::directions, from Joe and Kuo's numbers as Boost.Random has them.
const std::vector<u32>& sobol_directions();

}  // namespace furrow::jobs::price
