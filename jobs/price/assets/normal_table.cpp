#include "price/assets/normal_table.hpp"

#include <array>
#include <vector>

#include "price/lognormal.hpp"

namespace furrow::jobs::price::multi {
namespace {

/// The normal that is passed with this chance, by Newton's method on its logarithm.
double normal_passed_with(double chance) {
  constexpr double peak_density = 0.3989422804014327;
  double size = sqrt(-2 * log_of_moderate(chance));
  for (int round = 0; round < 7; ++round) {
    const double tail = normal_cdf(-size);
    size += log_of_moderate(tail / chance) * tail / (peak_density * exp(-size * size / 2));
  }
  return size;
}

/// Through the four nodes of Gauss and Legendre, which leaves its errors a mean of 0.
NormalTable::Cubic cubic_of(u32 piece) {
  constexpr std::array nodes = {-0.8611363115940526, -0.3399810435848563, 0.3399810435848563,
                                0.8611363115940526};
  constexpr u32 in_octave = 1U << NormalTable::piece_bits;
  const double width = std::ldexp(1.0 / in_octave, static_cast<int>(piece / in_octave));
  std::array<double, 4> places{};
  std::array<double, 4> terms{};
  for (std::size_t node = 0; node < 4; ++node) {
    places.at(node) = width * (in_octave + piece % in_octave + (1 + nodes.at(node)) / 2);
    terms.at(node) = normal_passed_with(places.at(node) * 0x1p-33);
  }
  // Newton's divided differences, and from those the powers' coefficients.
  for (std::size_t order = 1; order < 4; ++order) {
    for (std::size_t node = 3; node >= order; --node)
      terms.at(node) = (terms.at(node) - terms.at(node - 1)) / (places.at(node) - places.at(node - order));
  }
  for (std::size_t node = 3; node-- > 0;) {
    for (std::size_t power = node; power < 3; ++power)
      terms.at(power) -= places.at(node) * terms.at(power + 1);
  }
  return {{terms[0], terms[1]}, {terms[2], terms[3]}};
}

}  // namespace

std::span<const NormalTable::Cubic> normal_cubics() {
  static const std::vector<NormalTable::Cubic> cubics = [] {
    std::vector<NormalTable::Cubic> all(NormalTable::pieces);
    for (u32 piece = 0; piece < all.size(); ++piece) all[piece] = cubic_of(piece);
    return all;
  }();
  return cubics;
}

}  // namespace furrow::jobs::price::multi
