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

/// The bits of the double nearest to `value` that ends with these.
u64 ending_with(double value, u64 ending, int bits) {
  return ((bits_as<u64>(value) - ending + (u64{1} << (bits - 1))) >> bits << bits) + ending;
}

/// The cube makes up for the linear term's rounding, and the constant for the square's. So the errors keep
/// their mean and their trend.
NormalTable::Cubic packed(const std::array<double, 4>& terms) {
  using Cubic = NormalTable::Cubic;
  constexpr double width_squared = NormalTable::width * NormalTable::width;
  constexpr double second_moment = width_squared / 12;
  constexpr double fourth_moment = width_squared * width_squared / 80;
  constexpr int dropped_square_bits = 64 - Cubic::square_bits;
  constexpr int dropped_cube_bits = 56 - Cubic::cube_bits;
  Cubic cubic{};
  const u64 square = ending_with(terms[2], 0, dropped_square_bits) >> dropped_square_bits;
  cubic.linear = ending_with(terms[1], square, Cubic::square_bits);
  const double cube = terms[3] + (terms[1] - bits_as<double>(cubic.linear)) * second_moment / fourth_moment;
  cubic.constant =
      ending_with(terms[0] + (terms[2] - cubic.square()) * second_moment,
                  ending_with(cube, 0, dropped_cube_bits) << 8 >> (64 - Cubic::cube_bits), Cubic::cube_bits);
  return cubic;
}

/// Through the four nodes of Gauss and Legendre, which leaves its errors a mean of 0.
NormalTable::Cubic cubic_of(u32 piece) {
  constexpr std::array nodes = {-0.8611363115940526, -0.3399810435848563, 0.3399810435848563,
                                0.8611363115940526};
  constexpr u32 in_octave = 1U << NormalTable::piece_bits;
  const double middle = 1 + NormalTable::width * (piece % in_octave + 0.5);
  const int exponent = static_cast<int>(piece / in_octave) - 33;
  std::array<double, 4> places{};
  std::array<double, 4> terms{};
  for (std::size_t node = 0; node < 4; ++node) {
    places.at(node) = NormalTable::width * nodes.at(node) / 2;
    terms.at(node) = normal_passed_with(std::ldexp(middle + places.at(node), exponent));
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
  return packed(terms);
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
