// A dated row's fixings, and the way of its asset between them.
#pragma once

#include "price/contract.hpp"
#include "price/market/outlook.hpp"

namespace furrow::jobs::price {

/// Times that are this near, in years, differ by rounding alone.
inline constexpr double same_time = 1e-9;

/// Means over a stretch of time.
struct Drift {
  double carry;
  double vol;  ///< The root of its mean square.
  double rate;
};

class Calendar {
 public:
  /// The row must have a setting, and outlive it.
  explicit Calendar(const Contract& contract);

  [[nodiscard]] const Contract& contract() const { return contract_; }
  [[nodiscard]] const Setting& setting() const { return *contract_.setting; }
  [[nodiscard]] const Asset& asset() const { return setting().assets[0]; }
  [[nodiscard]] Outlook outlook(Bump bump = {}) const { return {setting(), 0, bump}; }
  /// Never 0.
  [[nodiscard]] double maturity() const { return greater(contract_.maturity, least_years); }

  [[nodiscard]] u32 fixings_today() const { return fixings_today_; }
  [[nodiscard]] const std::vector<double>& later_fixings() const { return later_fixings_; }
  [[nodiscard]] bool fixes_at_maturity() const {
    return !later_fixings_.empty() && later_fixings_.back() > contract_.maturity - same_time;
  }
  /// After today.
  [[nodiscard]] bool pays_cash() const { return !asset().cash.empty() && asset().cash.back().time > 0; }

  /// As knots_of.
  [[nodiscard]] const std::vector<double>& knots() const { return knots_; }
  /// Those strictly between the times.
  [[nodiscard]] std::span<const double> knots_within(double start, double end) const;

  /// Whether it draws its vol, and so must take a quanto's covariance off the carry itself.
  [[nodiscard]] bool has_random_vol() const {
    return contract_.model.is<Heston>() || contract_.model.is<LocalVol>();
  }
  /// The carry has no cash dividends. For a quanto, it has the covariance unless the vol is random.
  [[nodiscard]] Drift drift(double start, double end, Bump bump = {}) const;

  /// A flat row with the same forward at maturity, or with that of an asset that pays no cash. The forward is
  /// rough where a dividend may take the whole price, and for a quanto whose vol is random.
  [[nodiscard]] Contract sketch(bool with_cash) const;

 private:
  const Contract& contract_;
  std::vector<double> knots_;
  u32 fixings_today_ = 0;
  std::vector<double> later_fixings_;
};

}  // namespace furrow::jobs::price
