// One row of a book.
#pragma once

#include <string>

#include "furrow/math.hpp"

namespace furrow::jobs::price {

// Prices multiply and divide exponentials, which must therefore be neither 0 nor infinite.
using clamped::exp;

/// Holds any one struct of up to Size doubles. Whoever reads it knows which.
template <int Size>
struct Parcel {
  Array<double, Size> numbers{};

  template <class Content>
  static Parcel of(const Content& content) {
    static_assert(sizeof(Content) <= sizeof(Parcel));
    Parcel parcel;
    if constexpr (!std::is_empty_v<Content>) memcpy(parcel.numbers.items, &content, sizeof content);
    return parcel;
  }

  template <class Content>
  [[nodiscard]] FURROW_INLINE Content as() const {
    if constexpr (std::is_empty_v<Content>) {
      return {};
    } else {
      Array<double, sizeof(Content) / sizeof(double)> used;
      FURROW_UNROLL
      for (int index = 0; index < static_cast<int>(sizeof used / sizeof(double)); ++index)
        used[index] = numbers[index];
      return bits_as<Content>(used);
    }
  }
};

struct Contract {
  std::string id;
  std::uint8_t product = 0;  ///< Its place in Products.
  std::uint8_t model = 0;    ///< Its place in Models.
  bool is_call = true;
  u32 fixings = 0;  ///< 0: continuous.
  double spot = 0;
  double strike = 0;
  double maturity = 0;  ///< years
  double rate = 0;
  double dividend = 0;
  double vol = 0;  ///< Under Heston, the root of v0.
  double first_fixing = 0;
  Parcel<4> product_terms{};
  Parcel<4> model_terms{};

  [[nodiscard]] double sign() const { return is_call ? 1 : -1; }
};

}  // namespace furrow::jobs::price
