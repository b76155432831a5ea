// What a setting says of one asset's future, perhaps with one of its figures bumped.
#pragma once

#include "price/setting.hpp"

namespace furrow::jobs::price {

struct Bump {
  enum What : std::uint8_t { none, spot, vol, rate, dividend, cash };

  What what = none;
  /// Of the curve; among the cash dividends; or for the vol under local-vol, among the surface's quotes.
  int point = Nudge::every;
  double size = 0;  ///< The spot's is relative.

  [[nodiscard]] Bump by(double other_size) const { return {what, point, other_size}; }
  [[nodiscard]] Nudge of(What wanted) const { return {point, what == wanted ? size : 0}; }
  // NOLINTNEXTLINE(modernize-use-nullptr): clang 14 takes the comparison with 0 for a pointer's.
  auto operator<=>(const Bump&) const = default;
};

/// Times are years from today. What ends in `_at` holds from that time to the next of the setting's knots.
class Outlook {
 public:
  /// The setting must outlive it.
  Outlook(const Setting& setting, std::size_t asset, Bump bump = {})
      : setting_(setting), asset_(setting.assets[asset]), bump_(bump) {}

  [[nodiscard]] const Asset& asset() const { return asset_; }
  [[nodiscard]] const Bump& bump() const { return bump_; }

  /// After any dividend of today.
  [[nodiscard]] double spot() const;

  [[nodiscard]] double rate_at(double time) const {
    return setting_.rate.forward(time, bump_.of(Bump::rate));
  }
  /// The integral of the rate.
  [[nodiscard]] double interest(double time) const { return setting_.rate.total(time, bump_.of(Bump::rate)); }

  /// The rate, or a quanto's foreign rate, less the dividend yield.
  [[nodiscard]] double carry_at(double time) const;
  /// Its integral.
  [[nodiscard]] double carried(double time) const;

  [[nodiscard]] double vol_at(double time) const;
  /// The integral of its square.
  [[nodiscard]] double variance(double time) const { return asset_.vol.total(time, bump_.of(Bump::vol)); }

  /// The amount of dividend_at this place.
  [[nodiscard]] double cash(std::size_t place) const;
  /// After the dividends up to and at the time, and with no quanto's covariance. Dividends that exceed it
  /// leave a small share.
  [[nodiscard]] double forward(double time) const;

 private:
  const Setting& setting_;
  const Asset& asset_;
  Bump bump_;
};

/// Of Asset::cash, and after those of Asset::later_cash.
const Point& dividend_at(const Asset& asset, std::size_t place);

/// The times strictly between today and the maturity at which a curve has a point or an asset a dividend,
/// ascending.
std::vector<double> knots_of(const Setting& setting, double maturity);

}  // namespace furrow::jobs::price
