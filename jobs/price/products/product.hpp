// What any product provides, with the defaults of one that looks at the final price alone.
//
// A product is a struct of up to six doubles that derives from Product. The first four at most are its terms,
// as `read` gives them; `prepare` may work out the others for a scenario.
#pragma once

#include <functional>
#include <optional>

#include "price/models/black_scholes.hpp"

namespace furrow::jobs::price {

/// What the planning of a row needs to know of its product.
struct ProductTraits {
  bool is_bounded;           ///< Whether the payoff has a limit, however high the price goes.
  bool is_smooth = true;     ///< Whether it has no jumps.
  bool is_settled = false;   ///< Whether the payoff is known already.
  bool needs_steps = false;  ///< Whether a continuous one needs them under any model.
  /// A level at which the value has a kink or a jump, and the side of it that the spot is on: 1 above, -1
  /// below.
  double wall = 0;
  double side_of_wall = 0;
  double largest_amount = 0;  ///< In its terms.
  /// A path that takes the price across `jump_level` gains or loses about `jump`.
  double jump = 0;
  double jump_level = 0;
};

/// What a product may ask about its model.
struct Market {
  bool is_black_scholes;
  bool has_exact_steps;
  std::function<std::optional<Legs>()> legs;
};

struct Product {
  static constexpr bool watches_path = false;
  static constexpr bool needs_strike = true;
  /// All that it reads, other than the columns of every row. A row with any other term is refused.
  static std::vector<std::string> columns() { return {}; }

  void prepare(const Contract& /*contract*/, const Schedule& /*schedule*/, const Market& /*market*/) {}
  FURROW_INLINE void start(Paths& /*paths*/) const {}

  template <class Sampler>
  FURROW_INLINE void watch(const Scenario& /*scenario*/, const Step& /*step*/, const Move& /*move*/,
                           Sampler& /*sampler*/, Paths& /*paths*/) const {}

  /// The mean of Payoff::control. Unless a product knows better, that is the final price.
  [[nodiscard]] static double control_mean(const Contract& contract, const Schedule& /*schedule*/,
                                           const Market& /*market*/) {
    return asset_of(contract);
  }

  FURROW_INLINE static double final_price(const Scenario& scenario, const Paths& paths, int path) {
    return scenario.spot * exp(paths.growth[path]);
  }
};

}  // namespace furrow::jobs::price
