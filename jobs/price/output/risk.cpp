#include "price/output/risk.hpp"

#include "furrow/parallel.hpp"
#include "price/flat_solvers.hpp"
#include "price/implied.hpp"
#include "price/market/surface.hpp"

namespace furrow::jobs::price {
namespace {

/// What a row's cases say of its Greeks.
class RowsRisk {
 public:
  RowsRisk(const Pricer& pricer, const Totals& totals, u64 row)
      : contract_(pricer.contracts()[row]),
        is_flat_(is_flat(pricer.route(row))),
        whole_(pricer.greeks(row, totals)),
        passes_(pricer.cases().passes_of(row)),
        setting_(setting_of(contract_)) {
    for (const Cases::RowsPass& pass : passes_) {
      const u64 group = pricer.cases().group_of(pass);
      of_passes_.push_back(pricer.estimate(group, totals)
                               ? pricer.greeks(group, totals)
                               : Greeks{.assets = std::vector<Greeks::OfAsset>(whole_.assets.size())});
      if (pass.moved_asset != RiskPass::no_asset && pass.spot_move < 0) take_gamma(pass);
    }
  }

  /// With what a surface adds to the deltas and to rho.
  [[nodiscard]] Greeks by_whole_curves() const {
    Greeks greeks = whole_;
    for (std::size_t asset = 0; asset < greeks.assets.size(); ++asset)
      greeks.assets[asset].delta = delta(asset);
    greeks.rho = rho(whole_.rho, Nudge::every);
    return greeks;
  }

  std::vector<Exposure> exposures(const Measured& price) && {
    double horizon = 0;
    for (std::size_t asset = 0; asset < whole_.assets.size(); ++asset) {
      horizon = greater(horizon, horizon_of(contract_, setting_->assets[asset]));
      add(Exposure::delta, name_of(asset), delta(asset));
      add(Exposure::gamma, name_of(asset), whole_.assets[asset].gamma);
      add_vegas(asset);
      add_dividends(asset, price);
    }
    add_correlations();
    add(Exposure::theta, "", whole_.theta);
    add_curve(
        Exposure::rho, "", setting_->rate, horizon, whole_.rho,
        [&](int point) {
          return by_rate({Bump::rate, point}).rho;
        },
        [&](const Measured& figure, int point) { return rho(figure, point); });
    return std::move(exposures_);
  }

 private:
  /// From the last two passes, which moved a spot up and down.
  void take_gamma(const RiskPass& down) {
    const auto asset = static_cast<std::size_t>(down.moved_asset);
    const Measured& upper = (of_passes_.end() - 2)->assets[asset].delta;
    const Measured& lower = of_passes_.back().assets[asset].delta;
    whole_.assets[asset].gamma =
        upper.plus(lower.times(-1)).times(-0.5 / (down.spot_move * contract_.setting->assets[asset].spot));
  }

  /// A point that has no pass is beyond the maturity, and moves nothing by itself.
  template <class Field>
  [[nodiscard]] const Greeks& by(Field Pass::*field, const Field& wanted) const {
    static const Greeks unmoved{.assets = std::vector(most_assets, Greeks::OfAsset{.dividend = {0, 0}}),
                                .rho = {0, 0}};
    const auto pass =
        std::ranges::find(passes_, wanted, [&](const RiskPass& one) { return one.pass.*field; });
    return pass == passes_.end() ? unmoved : of_passes_.at(static_cast<std::size_t>(pass - passes_.begin()));
  }
  [[nodiscard]] const Greeks& by_rate(const Bump& bump) const { return by(&Pass::rate, bump); }

  /// The solvers hold a row's implied vol fixed, but it is read at forwards that the bump moves.
  [[nodiscard]] Measured with_surface(const Measured& figure, std::size_t asset, const Bump& bump,
                                      double unit = 1) const {
    const Asset& own = setting_->assets[asset];
    if (!own.surface || contract_.model.is<LocalVol>()) return figure;
    const double size = 1e-5 * (bump.what == Bump::cash ? own.spot : 1);
    const double rise = implied_vol_of(contract_, *setting_, asset, bump.by(size)) -
                        implied_vol_of(contract_, *setting_, asset, bump.by(-size));
    constexpr double rounding = 1e-14;
    return std::fabs(rise) < rounding
               ? figure
               : figure.plus(whole_.assets[asset].vega.times(rise / (2 * size * unit)));
  }

  [[nodiscard]] Measured delta(std::size_t asset) const {
    return with_surface(whole_.assets[asset].delta, asset, {Bump::spot}, Outlook(*setting_, asset).spot());
  }

  [[nodiscard]] Measured rho(Measured figure, int point) const {
    for (std::size_t asset = 0; asset < whole_.assets.size(); ++asset)
      figure = with_surface(figure, asset, {Bump::rate, point});
    return figure;
  }

  [[nodiscard]] std::string name_of(std::size_t asset) const {
    const std::string& name = setting_->assets[asset].name;
    return name.empty() ? std::to_string(asset + 1) : name;
  }

  void add(Exposure::Greek greek, const std::string& name, const Measured& figure,
           std::optional<double> maturity = {}, std::optional<double> strike = {}) {
    exposures_.push_back({greek, name, figure.times(contract_.position), maturity, strike});
  }

  /// A curve of one point is flat, but that point may have been quoted for a maturity.
  static std::optional<double> time_of(const Point& point) {
    return point.time == 0 ? std::nullopt : std::optional(point.time);
  }

  /// of_point(point) reads a pass, and completed(figure, point) adds what comes through a surface.
  template <class OfPoint, class Completed>
  void add_curve(Exposure::Greek greek, const std::string& name, const RateCurve& curve, double horizon,
                 const Measured& whole, const OfPoint& of_point, const Completed& completed) {
    if (curve.is_flat()) return add(greek, name, completed(whole, Nudge::every), time_of(curve.points[0]));
    const double years = contract_.maturity;
    for (int point = 0; point < curve_points(curve, horizon); ++point) {
      const Measured figure = completed(
          is_flat_ ? whole.times(curve.mean(years, {point, 1}) - curve.mean(years)) : of_point(point), point);
      if (has_a_say(figure, whole))
        add(greek, name, figure, curve.points[static_cast<std::size_t>(point)].time);
    }
  }

  /// A payoff of the final prices depends on two points of a curve at most, and the others' figures are
  /// rounding.
  static bool has_a_say(const Measured& part, const Measured& whole) {
    return !(std::fabs(part.value) + part.std_error < 1e-7 * (std::fabs(whole.value) + whole.std_error));
  }

  void add_vegas(std::size_t asset) {
    const Asset& own = setting_->assets[asset];
    const Measured& whole = whole_.assets[asset].vega;
    if (own.surface && !contract_.model.is<LocalVol>()) return add_implied_vegas(asset);
    const int points = vol_points(contract_, own);
    if (points == 0) add(Exposure::vega, name_of(asset), whole, time_of(own.vol.points[0]));
    for (int point = 0; point < points; ++point) {
      const auto place = static_cast<std::size_t>(point);
      if (is_flat_) {
        const double share = mean_vol_slope(own.vol, contract_.maturity, point) /
                             mean_vol_slope(own.vol, contract_.maturity, Nudge::every);
        if (std::fabs(share) > least_share)
          add(Exposure::vega, name_of(asset), whole.times(share), own.vol.points[place].time);
        continue;
      }
      const Measured& vega = by(&Pass::vol, Bump{Bump::vol, point}).assets[asset].vega;
      if (own.surface) {
        const VolQuote& quote = own.surface->quotes()[place];
        add(Exposure::vega, name_of(asset), vega, quote.maturity, quote.strike);
      } else {
        add(Exposure::vega, name_of(asset), vega, own.vol.points[place].time);
      }
    }
  }

  /// The row took one vol from its surface.
  void add_implied_vegas(std::size_t asset) {
    const Surface& surface = *setting_->assets[asset].surface;
    const Outlook outlook(*setting_, asset);
    const std::vector<double> weights =
        surface.weights(outlook, contract_.maturity, strike_on_surface(contract_, *setting_, outlook));
    for (std::size_t place = 0; place < weights.size(); ++place) {
      const VolQuote& quote = surface.quotes()[place];
      if (std::fabs(weights[place]) > least_share)
        add(Exposure::vega, name_of(asset), whole_.assets[asset].vega.times(weights[place]), quote.maturity,
            quote.strike);
    }
  }

  void add_dividends(std::size_t asset, const Measured& price) {
    const Asset& own = setting_->assets[asset];
    Measured whole = whole_.assets[asset].dividend;
    if (std::isnan(whole.value) && !passes_.empty() && passes_[0].pass.rate == Bump{Bump::dividend}) {
      whole = of_passes_[0].assets[asset].dividend;
    } else if (std::isnan(whole.value) && whole_.assets.size() == 1 && has_dividend_in_rho(contract_)) {
      whole = whole_.rho.plus(price.times(contract_.maturity)).times(-1);
    }
    add_curve(
        Exposure::dividend, name_of(asset), own.dividend, horizon_of(contract_, own), whole,
        [&](int point) {
          return by_rate({Bump::dividend, point}).assets[asset].dividend;
        },
        [&](const Measured& figure, int point) {
          return with_surface(figure, asset, {Bump::dividend, point});
        });
    for (int point = 0; own.is_cash_quoted && point < cash_points(contract_, own); ++point) {
      const Bump bump{Bump::cash, point};
      const Point& paid = dividend_at(own, static_cast<std::size_t>(point));
      add(Exposure::dividend, name_of(asset), with_surface(by_rate(bump).assets[asset].dividend, asset, bump),
          paid.time, paid.value);
    }
  }

  void add_correlations() {
    std::size_t pair = 0;
    for (std::size_t first = 0; first < whole_.assets.size(); ++first) {
      for (std::size_t second = first + 1; second < whole_.assets.size(); ++second, ++pair) {
        add(Exposure::correlation, name_of(first) + " " + name_of(second),
            whole_.correlations.empty() ? by(&Pass::pairing, static_cast<int>(second)).assets[first].vega
                                        : whole_.correlations[pair]);
      }
    }
  }

  /// A point with less of a say is left out: a spline gives every quote some.
  static constexpr double least_share = 1e-5;

  const Contract& contract_;
  bool is_flat_;
  Greeks whole_;
  std::span<const Cases::RowsPass> passes_;
  std::vector<Greeks> of_passes_;
  std::shared_ptr<const Setting> setting_;
  std::vector<Exposure> exposures_;
};

}  // namespace

std::vector<Exposure> risk_of(const Pricer& pricer, const Totals& totals, u64 row) {
  const std::optional<Estimate> estimate = pricer.estimate(row, totals);
  if (!estimate) return {};
  return RowsRisk(pricer, totals, row).exposures(estimate->price);
}

std::array<Measured, 5> main_greeks(const Pricer& pricer, const Totals& totals, u64 row) {
  // Only a row on a surface needs its passes read, and most rows of a large book have none.
  const Setting* setting = pricer.contracts()[row].setting.get();
  const bool has_surface = setting != nullptr && std::ranges::any_of(setting->assets, [](const Asset& asset) {
                             return asset.surface != nullptr;
                           });
  const Greeks greeks =
      has_surface ? RowsRisk(pricer, totals, row).by_whole_curves() : pricer.greeks(row, totals);
  const Greeks::OfAsset own = greeks.assets.size() == 1 ? greeks.assets[0] : Greeks::OfAsset{};
  return {own.delta, own.gamma, own.vega, greeks.theta, greeks.rho};
}

void write_risk(const Pricer& pricer, const Totals& totals, const TextWriter& write) {
  write("id,greek,underlying,maturity,strike,value,std_error\n");
  const auto cell = [](std::optional<double> figure) {
    return figure && !std::isnan(*figure) ? Value(*figure) : Value();
  };
  for_each_block_in_order(pricer.contracts().size(), [&](u64 begin, u64 end) -> InOrder {
    std::string text;
    std::vector<Value> cells(7);
    for (u64 row = begin; row < end; ++row) {
      cells[0] = pricer.contracts()[row].id;
      for (const Exposure& exposure : risk_of(pricer, totals, row)) {
        cells[1] = std::string(Exposure::names.at(exposure.greek));
        cells[2] = exposure.underlying;
        cells[3] = cell(exposure.maturity);
        cells[4] = cell(exposure.strike);
        cells[5] = cell(exposure.figure.value);
        cells[6] = cell(exposure.figure.std_error);
        append_csv_line(text, cells);
      }
    }
    return [&write, text = std::move(text)] { write(text); };
  });
}

}  // namespace furrow::jobs::price
