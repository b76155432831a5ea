#include "price/book/curves.hpp"

#include <spdlog/fmt/fmt.h>

namespace furrow::jobs::price {
namespace {

/// Of a surface whose strikes cannot be prices near the spot. Empty if they can.
std::string fault_of_strikes(const Surface& surface, double spot) {
  // The ratio between the spot and the nearest strike. Strikes around 1 or 100 look like moneyness already.
  constexpr double widest_gap = 1.5;
  constexpr double widest_gap_around_par = 1.1;
  const auto [lowest, highest] = std::ranges::minmax(surface.quotes(), {}, &VolQuote::strike);
  const double low = lowest.strike;
  const double high = highest.strike;
  const auto is_around = [&](double par) { return (low < par && par < high) || (low == par && high == par); };
  const double gap = is_around(1) || is_around(100) ? widest_gap_around_par : widest_gap;
  if (low <= spot * gap && spot <= high * gap) return "";
  return fmt::format(
      "has all its strikes, {:g} to {:g}, far {} the spot of {:g}; strikes are prices, so multiply a "
      "moneyness by the spot, or add a quote near the spot",
      low, high, low > spot ? "above" : "below", spot);
}

}  // namespace

struct Curves::Source {
  std::string_view column;
  std::string_view curve_column;
  ReadFigure read;
  ReadFigure read_point;
};

Curves::Curves(const Row& row, const Underlyings& underlyings, const std::optional<Moment>& today,
               double maturity)
    : row_(row),
      underlyings_(underlyings),
      today_(today),
      maturity_(maturity),
      last_day_(row, maturity, today) {}

void Curves::read_rate(Setting& setting) const {
  static constexpr Source source{"rate", "rate_curve", rate_in, rate_in};
  if (setting.assets.size() > 1 && items_of(row_.text("rate")).size() > 1)
    row_.refuse(
        "rate",
        "is one figure, that of the currency which the row pays in; an asset's own goes in foreign_rate");
  if (std::optional<std::vector<Point>> points = own(source, 0, 1)) {
    setting.rate.points = std::move(*points);
  } else {
    setting.rate.points = checked(source, 0, underlyings_.rate(setting.is_quanto));
  }
}

void Curves::read_dividends(Setting& setting) const {
  static constexpr Source source{"dividend", "dividend_curve", dividend_in, rate_in};
  for (std::size_t place = 0; place < setting.assets.size(); ++place) {
    Asset& asset = setting.assets[place];
    if (std::optional<std::vector<Point>> points = own(source, place, setting.assets.size())) {
      asset.dividend.points = std::move(*points);
    } else if (const Quoted* quoted = underlyings_.find(place, Quote::dividend)) {
      asset.dividend.points = checked(source, place, *quoted);
    }
    read_cash(place, asset);
  }
}

void Curves::read_vols(Setting& setting, bool is_local_vol) const {
  static constexpr Source source{"vol", "vol_curve", vol_in, vol_in};
  for (std::size_t place = 0; place < setting.assets.size(); ++place) {
    Asset& asset = setting.assets[place];
    if (std::optional<std::vector<Point>> points =
            is_local_vol ? std::nullopt : own(source, place, setting.assets.size())) {
      asset.vol.points = std::move(*points);
      continue;
    }
    const Quoted& quoted = underlyings_.require(place, Quote::vol, "vol");
    asset.surface = quoted.surface;
    if (!asset.surface) {
      asset.vol.points = checked(source, place, quoted);
      continue;
    }
    // A row's own spot may be a what-if, far from that at which the surface was quoted.
    const Quoted* spot = underlyings_.find(place, Quote::spot);
    std::string fault =
        fault_of_strikes(*asset.surface, spot != nullptr ? spot->points.front().value : asset.spot);
    if (fault.empty()) fault = fault_of_end(asset.surface->quotes().back().maturity);
    if (!fault.empty()) underlyings_.refuse(place, "a vol surface", fault);
  }
}

std::optional<std::vector<Point>> Curves::own(const Source& source, std::size_t asset,
                                              std::size_t assets) const {
  if (is_void(row_.text(source.curve_column))) {
    if (!row_.has(source.column)) return std::nullopt;
    return std::vector<Point>{{0, AssetCell(row_, source.column, assets).figure(asset, source.read)}};
  }
  if (!is_void(row_.text(source.column)))
    row_.refuse(source.curve_column, fmt::format("and {} are both filled; keep one", source.column));
  std::vector<Point> points = own_pairs(source.curve_column, asset, assets, source.read_point);
  if (points.empty()) return std::nullopt;
  if (points.front().time < 0) row_.refuse(source.curve_column, "has a point before today; delete it");
  if (const std::string fault = fault_of(source, points); !fault.empty())
    row_.refuse(source.curve_column, fault);
  return points;
}

std::vector<Point> Curves::own_pairs(std::string_view column, std::size_t asset, std::size_t assets,
                                     ReadFigure read) const {
  std::string_view text = row_.text(column);
  if (assets > 1 && text.find('|') != std::string_view::npos) {
    const Items lists = pieces_of(text, "|");
    if (lists.size() != assets) {
      row_.refuse(
          column,
          fmt::format("has {} lists for {} assets; give one for all, or one for each with | between them",
                      lists.size(), assets));
    }
    text = lists[asset];
  }
  return is_void(text) ? std::vector<Point>() : points_in(row_, column, text, today_, read);
}

const std::vector<Point>& Curves::checked(const Source& source, std::size_t asset,
                                          const Quoted& quoted) const {
  if (const std::string fault = fault_of(source, quoted.points); !fault.empty())
    underlyings_.refuse(asset, fmt::format("a {} curve", source.column), fault);
  return quoted.points;
}

std::string Curves::fault_of(const Source& source, const std::vector<Point>& points) const {
  if (source.column == "vol") {
    constexpr double rounding = 1e-9;
    const auto variance = [](Point point) { return point.value * point.value * point.time; };
    const auto falls = std::ranges::adjacent_find(
        points, [&](Point early, Point late) { return variance(late) < variance(early) * (1 - rounding); });
    if (falls != points.end()) {
      return fmt::format(
          "has a calendar arbitrage: the total variance falls from the vol of {:g} at {:g} years to that "
          "of {:g} at {:g}; correct one",
          falls[0].value, falls[0].time, falls[1].value, falls[1].time);
    }
  }
  return points.back().time == 0 ? "" : fault_of_end(points.back().time);
}

std::string Curves::fault_of_end(double last) const {
  // A curve's dates have no times of day, and its years are often rounded.
  constexpr double grace = 0.99 / days_in_year;
  if (maturity_ <= last + grace) return "";
  return fmt::format("ends at {:g} years, before the row's maturity of {:g}; add a later point", last,
                     maturity_);
}

void Curves::read_cash(std::size_t place, Asset& asset) const {
  // A 0 or "none" is the row's own word that there are none.
  const bool is_own = !is_blank(row_.text("cash_dividends")) ||
                      (row_.has("cash_dividends") && row_.keyword("cash_dividends") == "none");
  const Quoted* quoted = is_own ? nullptr : underlyings_.find(place, Quote::cash_dividend);
  if (!is_own && quoted == nullptr) return;
  const std::vector<Point> stated =
      is_own ? own_pairs("cash_dividends", place, underlyings_.size(), amount_in) : quoted->points;
  for (const Point& dividend : stated) {
    const double time = last_day_.fit(dividend.time);
    if (time < 0 || dividend.value == 0) continue;
    if (time > maturity_) {
      asset.later_cash.push_back(dividend);
    } else if (!asset.cash.empty() && time <= asset.cash.back().time) {
      asset.cash.back().value += dividend.value;  // Both are on the last day.
    } else {
      asset.cash.push_back({time, dividend.value});
    }
  }
  asset.is_cash_quoted = !is_own && !(asset.cash.empty() && asset.later_cash.empty());

  const bool takes_all = !asset.cash.empty() && asset.cash.front().time == 0 &&
                         asset.spot - asset.cash.front().value < smallest_price;
  if (!takes_all && asset.cash.size() <= most_dates) return;
  const std::string fault = takes_all ? "pays all of the spot today, which leaves nothing to price"
                                      : fmt::format("has more than {} dates, the limit", most_dates);
  if (is_own) row_.refuse("cash_dividends", fault);
  underlyings_.refuse(place, "a list of cash dividends", fault);
}

}  // namespace furrow::jobs::price
