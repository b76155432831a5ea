#include "price/dated/calendar.hpp"

namespace furrow::jobs::price {

Calendar::Calendar(const Contract& contract)
    : contract_(contract), knots_(knots_of(*contract.setting, contract.maturity)) {
  const std::vector<double>& dates = setting().dates;
  const u32 count = contract.fixings;
  const double spacing = (contract.maturity - contract.first_fixing) / greater(count - 1, 1U);
  for (u32 fixing = 0; fixing < count; ++fixing) {
    const double time = !dates.empty()        ? dates[fixing]
                        : fixing + 1 == count ? contract.maturity
                                              : contract.first_fixing + fixing * spacing;
    if (time == 0) {
      ++fixings_today_;
    } else {
      later_fixings_.push_back(time);
    }
  }
}

std::span<const double> Calendar::knots_within(double start, double end) const {
  const auto first = std::ranges::upper_bound(knots_, start + same_time);
  return {first, std::lower_bound(first, knots_.end(), end - same_time)};
}

Drift Calendar::drift(double start, double end, Bump bump) const {
  const Outlook view = outlook(bump);
  const double covariance = setting().is_quanto && !has_random_vol() ? asset().fx_covariance : 0;
  const auto between = [&](double from, double to) {
    const double time = (from + to) / 2;
    const double vol = view.vol_at(time);
    return Drift{view.carry_at(time) - covariance * vol, vol, view.rate_at(time)};
  };
  const std::span<const double> knots = knots_within(start, end);
  if (knots.empty()) return between(start, end);

  Drift mean{};
  double from = start;
  for (std::size_t knot = 0; knot <= knots.size(); ++knot) {
    const double to = knot < knots.size() ? knots[knot] : end;
    const double share = (to - from) / (end - start);
    const Drift part = between(from, to);
    from = to;
    mean = {mean.carry + share * part.carry, mean.vol + share * part.vol * part.vol,
            mean.rate + share * part.rate};
  }
  mean.vol = asset().vol.is_flat() ? view.vol_at(start) : sqrt(mean.vol);
  return mean;
}

Contract Calendar::sketch(bool with_cash) const {
  Contract flat = contract_;
  flat.setting = nullptr;
  if (flat.maturity == 0) return flat;
  double carry = drift(0, flat.maturity).carry;
  if (setting().is_quanto && has_random_vol()) carry -= asset().fx_covariance * flat.vol;
  if (with_cash && pays_cash()) {
    const Outlook view = outlook();
    const double growth = log_of_moderate(greater(view.forward(flat.maturity) / flat.spot, tiny));
    carry += (growth - view.carried(flat.maturity)) / flat.maturity;
  }
  flat.dividend = flat.rate - carry;
  return flat;
}

}  // namespace furrow::jobs::price
