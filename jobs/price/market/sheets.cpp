#include "price/market/sheets.hpp"

#include "price/market/black.hpp"

namespace furrow::jobs::price {
namespace {

/// Of a sheet's end to its start. A smile changes its shape with the logarithm of the time.
constexpr double most_sheet_ratio = 3;
/// The table follows the surface up to this multiple of its last maturity.
constexpr double last_maturities = 2;

/// Cash dividends add to Black's variance at each ex-date, and a sheet spreads that over its time. An asset's
/// dividends end before its row does, so a sheet that ends at the last of them gets it all in on time.
void add_last_ex_date(std::vector<double>& ends, double time) {
  constexpr double least_gap = 0.01;  // Of the time. It bounds the vol of a short sheet.
  const auto next = std::ranges::lower_bound(ends, time);
  if (time < ends.front() || (next != ends.end() && *next == time)) return;
  time = greater(time, next[-1] * (1 + least_gap));
  if (next == ends.end() || time * (1 + least_gap) < *next) ends.insert(next, time);
}

std::vector<double> sheet_ends(const Smiles& smiles, const Asset& asset) {
  // The first sheet is for options that end long before the first quotes.
  std::vector<double> ends{smiles.maturity(0) / LocalVols::rows, smiles.maturity(0)};
  for (std::size_t smile = 1; smile < smiles.size(); ++smile) {
    const double end = smiles.maturity(smile);
    while (end > most_sheet_ratio * ends.back())
      ends.push_back(lesser(most_sheet_ratio * ends.back(), sqrt(ends.back() * end)));
    ends.push_back(end);
  }
  ends.push_back(last_maturities * ends.back());
  if (!asset.cash.empty()) add_last_ex_date(ends, asset.cash.back().time);
  // And one that ends before the next dividend keeps that one's variance out of the row's time.
  constexpr double just_before = 0.985;
  if (!asset.later_cash.empty()) add_last_ex_date(ends, just_before * asset.later_cash.front().time);
  return ends;
}

/// How far the columns go below the forward (`sign` -1) or above it.
double sheet_reach(const Smiles& smiles, const Outlook& outlook, double time, double sign) {
  constexpr double deviations = 4;  // Of the implied vol there. Options further out are worth 1e-5 at most.
  // A steep wing would take the columns from where the paths are. These are deviations at the forward.
  constexpr double most_unquoted = 7;
  constexpr double most_past_quotes = 3;
  constexpr double step = 0.125;
  constexpr double most_steps = 400;
  const Smiles::Blend blend = smiles.blend_at(time);
  std::array<double, 2> log_forwards{};
  double quoted = 0;
  for (std::size_t which = 0; which < 2; ++which) {
    log_forwards[which] = log(outlook.forward(smiles.maturity(blend.smiles[which])));
    const std::vector<double>& knots = smiles.log_strikes(blend.smiles[which]);
    quoted = greater(quoted, sign * ((sign < 0 ? knots.front() : knots.back()) - log_forwards[which]));
  }
  const auto variance_at = [&](double distance) {
    return blend.shares[0] * smiles.variance(blend.smiles[0], log_forwards[0] + sign * distance) +
           blend.shares[1] * smiles.variance(blend.smiles[1], log_forwards[1] + sign * distance);
  };
  const double central = CashVols(outlook, time).black_deviation(1, sqrt(variance_at(0) / time));
  const double widening = central / sqrt(variance_at(0));
  const double most = greater(most_unquoted * central, quoted + most_past_quotes * central);
  double distance = 0;
  for (int count = 0; count < most_steps && distance < most; ++count) {
    distance += step * central;
    const double deviation = widening * sqrt(variance_at(distance));
    if (distance > deviation * (deviations + sign * lesser(deviation, deviations) / 2)) break;
  }
  return distance;
}

}  // namespace

std::vector<LocalVols::Sheet> sheets_for(const Outlook& outlook) {
  const Smiles smiles(outlook.asset().surface->quotes(outlook.bump()));
  std::vector<LocalVols::Sheet> sheets;
  double start = 0;
  for (const double end : sheet_ends(smiles, outlook.asset())) {
    const double below = sheet_reach(smiles, outlook, end, -1);
    const double above = sheet_reach(smiles, outlook, end, 1);
    sheets.push_back({start, end, -below, (LocalVols::columns - 1) / (below + above)});
    start = end;
  }
  return sheets;
}

}  // namespace furrow::jobs::price
