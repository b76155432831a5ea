#include "price/market/outlook.hpp"

namespace furrow::jobs::price {

double Outlook::spot() const {
  const bool pays_today = !asset_.cash.empty() && asset_.cash.front().time == 0;
  return (asset_.spot - (pays_today ? cash(0) : 0)) * (1 + bump_.of(Bump::spot).size);
}

double Outlook::carry_at(double time) const {
  return (setting_.is_quanto ? asset_.foreign_rate : rate_at(time)) -
         asset_.dividend.forward(time, bump_.of(Bump::dividend));
}

double Outlook::carried(double time) const {
  return (setting_.is_quanto ? asset_.foreign_rate * time : interest(time)) -
         asset_.dividend.total(time, bump_.of(Bump::dividend));
}

double Outlook::vol_at(double time) const {
  const Nudge nudge = bump_.of(Bump::vol);
  // A vol of 0 has a slope too.
  if (asset_.vol.is_flat()) return asset_.vol.points[0].value + (nudge.point <= 0 ? nudge.size : 0);
  return sqrt(greater(asset_.vol.forward(time, nudge), 0.0));
}

double Outlook::cash(std::size_t place) const {
  const Nudge nudge = bump_.of(Bump::cash);
  return dividend_at(asset_, place).value + (nudge.point == static_cast<int>(place) ? nudge.size : 0);
}

double Outlook::forward(double time) const {
  constexpr double least_share_left = 0.05;
  double left = spot();  // Grown at the carry, this is the forward.
  const auto pay = [&](double paid, double amount) {
    if (paid > 0 && paid <= time)
      left = greater(left - amount * exp(-carried(paid)), least_share_left * left);
  };
  for (std::size_t place = 0; place < asset_.cash.size() + asset_.later_cash.size(); ++place)
    pay(dividend_at(asset_, place).time, cash(place));
  return left * exp(carried(time));
}

const Point& dividend_at(const Asset& asset, std::size_t place) {
  return place < asset.cash.size() ? asset.cash[place] : asset.later_cash.at(place - asset.cash.size());
}

std::vector<double> knots_of(const Setting& setting, double maturity) {
  std::vector<double> knots;
  const auto add = [&](const std::vector<Point>& points) {
    for (const Point& point : points) {
      if (point.time > 0 && point.time < maturity) knots.push_back(point.time);
    }
  };
  add(setting.rate.points);
  for (const Asset& asset : setting.assets) {
    add(asset.dividend.points);
    add(asset.vol.points);
    add(asset.cash);
  }
  std::ranges::sort(knots);
  knots.erase(std::unique(knots.begin(), knots.end()), knots.end());
  return knots;
}

}  // namespace furrow::jobs::price
