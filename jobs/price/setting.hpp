// What a row has beyond one asset, flat figures and evenly spaced dates.
#pragma once

#include <memory>
#include <string>

#include "price/market/curve.hpp"
#include "price/models/heston.hpp"

namespace furrow::jobs::price {

inline constexpr u32 most_assets = 32;

class Surface;

struct Asset {
  std::string name{};  ///< It may have none.
  double spot = 0;     ///< Before any dividend of today.
  RateCurve dividend{};
  /// Under Heston, the root of v0. On a surface, the implied vol at the row's maturity, and at its strike or
  /// else at the forward.
  VolCurve vol{};
  std::shared_ptr<const Surface> surface{};  ///< That its vol comes from.
  std::vector<Point> cash{};                 ///< Dividends from today to maturity, ascending, and none 0.
  bool is_cash_quoted = false;               ///< Whether those, or later_cash, come from the market's file.
  /// On a surface, the dividends after maturity. They move the forwards of its later quotes, and nothing
  /// else.
  std::vector<Point> later_cash{};
  Heston heston{};
  double weight = 1;  ///< In a basket or a spread. For an autocall, 1 over its initial price.
  // Of a quanto.
  double foreign_rate = 0;
  double fx_covariance = 0;  ///< The exchange rate's vol times its correlation with the asset.
};

struct Setting {
  RateCurve rate{};
  std::vector<Asset> assets{};
  std::vector<double> correlations{};  ///< The upper triangle, by rows.
  bool is_quanto = false;
  double fx_fixed = 1;

  /// The fixings or observations to come, ascending, from today to maturity. Empty: as Terms has them.
  std::vector<double> dates{};
  std::vector<double> autocall_levels{};  ///< One for each date.
  u32 past_fixings = 0;
  double past_average = 0;

  /// Whether the payoff, or an asset's way to it, has anything that the row's Terms cannot say.
  [[nodiscard]] bool has_events() const {
    return assets.size() > 1 || !assets[0].cash.empty() || is_quanto || !dates.empty() || past_fixings != 0;
  }
  [[nodiscard]] bool has_curves() const {
    return !rate.is_flat() || std::ranges::any_of(assets, [](const Asset& asset) {
      return !asset.dividend.is_flat() || !asset.vol.is_flat();
    });
  }
};

}  // namespace furrow::jobs::price
