#include "price/market/slices.hpp"

#include "price/market/black.hpp"
#include "price/market/repair.hpp"
#include "price/market/ripples.hpp"

namespace furrow::jobs::price {
namespace {

/// Where no quote says otherwise, the forward variance is at least this share of the implied variance.
constexpr double unquoted_forward_share = 0.2;

class Slicer {
 public:
  Slicer(const Outlook& outlook, std::span<const LocalVols::Sheet> sheets, const SmileMesh& mesh)
      : outlook_(outlook), mesh_(mesh), smiles_(smiles_without_ripples(outlook)) {
    for (std::size_t smile = 0; smile < smiles_.size(); ++smile)
      quoted_.push_back(
          quoted(smile, *std::ranges::find(sheets, smiles_.maturity(smile), &LocalVols::Sheet::end)));
    const std::vector<double> today(mesh.size());
    for (std::size_t smile = 0; smile < smiles_.size(); ++smile) {
      Quoted& own = quoted_[smile];
      const double start = smile == 0 ? 0 : smiles_.maturity(smile - 1);
      own.variances = repaired(
          mesh, {own.variances, floors(own, smile == 0 ? today : quoted_[smile - 1].variances, start),
                 ceilings(smile), own.moneyness});
    }
  }

  /// At the sheet's end, given those at its start.
  [[nodiscard]] std::vector<double> slice(const LocalVols::Sheet& sheet,
                                          const std::vector<double>& before) const {
    const Smiles::Blend blend = smiles_.blend_at(sheet.end);
    if (sheet.end == smiles_.maturity(blend.smiles[0])) return quoted_[blend.smiles[0]].variances;
    std::vector<double> variances(mesh_.size());
    for (std::size_t which = 0; which < 2; ++which) {
      const Quoted& near = quoted_[blend.smiles[which]];
      for (std::size_t node = 0; node < mesh_.size(); ++node)
        variances[node] += blend.shares[which] * near.variances[node] / near.cash_factors[node];
    }
    const std::vector<double> factors = cash_factors(sheet, variances);
    for (std::size_t node = 0; node < mesh_.size(); ++node) variances[node] *= factors[node];
    if (sheet.end < quoted_.back().time) return variances;
    // A smile that keeps its vols for ever comes to allow an arbitrage.
    const Quoted beyond{sheet.end, variances, {}, {}, std::vector(mesh_.size(), 0.0)};
    return repaired(
        mesh_, {variances, floors(beyond, before, sheet.start), std::vector(mesh_.size(), HUGE_VAL), {}});
  }

 private:
  /// All but the moneyness of its quotes are by node.
  struct Quoted {
    double time;
    std::vector<double> variances;
    std::vector<double> cash_factors;
    std::vector<double> moneyness;
    std::vector<double> remoteness;  ///< The square of the deviations beyond its quotes.
  };

  [[nodiscard]] Quoted quoted(std::size_t smile, const LocalVols::Sheet& sheet) const {
    Quoted own{sheet.end, {}, {}, smiles_.log_strikes(smile), {}};
    const double log_forward = log(outlook_.forward(sheet.end));
    for (double& moneyness : own.moneyness) moneyness -= log_forward;
    for (const double node : mesh_.nodes()) {
      own.variances.push_back(smiles_.variance(smile, node + log_forward));
      const double beyond = node - std::clamp(node, own.moneyness.front(), own.moneyness.back());
      own.remoteness.push_back(beyond * beyond / own.variances.back());
    }
    own.cash_factors = cash_factors(sheet, own.variances);
    for (std::size_t node = 0; node < mesh_.size(); ++node) own.variances[node] *= own.cash_factors[node];
    return own;
  }

  /// Black's variance over the quoted one. It changes slowly, so a few strikes give it.
  [[nodiscard]] std::vector<double> cash_factors(const LocalVols::Sheet& sheet,
                                                 const std::vector<double>& variances) const {
    constexpr int side = 8;
    // At a strike under this share of the dividends, a put is little but the chance that they take
    // everything.
    constexpr double least_of_dividends = 0.25;
    constexpr double most_lowest = -1;
    std::vector<double> factors(mesh_.size(), 1);
    const CashVols cash(outlook_, sheet.end);
    if (!cash.has_dividends()) return factors;
    const double lowest =
        greater(sheet.least_moneyness, lesser(log(least_of_dividends * cash.dividends()), most_lowest));
    const double highest = sheet.moneyness_of(LocalVols::columns - 1);
    std::vector<VolQuote> ratios;
    for (int point = -side; point <= side; ++point) {
      const double share = std::abs(point) / double{side};
      const double moneyness = (point < 0 ? lowest : highest) * share * (1 + share) / 2;
      const double deviation = sqrt(::fabs(mesh_.cubic_at(moneyness).of(variances)));
      const double strike = exp(moneyness);
      ratios.push_back({1, strike, cash.black_deviation(strike, deviation / sqrt(sheet.end)) / deviation});
    }
    const Smiles squares(ratios);
    for (std::size_t node = 0; node < mesh_.size(); ++node) {
      const double within = greater(mesh_.nodes()[node], lowest);
      const double beyond = mesh_.nodes()[node] - within;  // There it levels off.
      factors[node] = squares.variance(0, within + beyond / sqrt(1 + beyond * beyond));
    }
    return factors;
  }

  /// The least that the variance grows at a node from `start` to the later's time, if that is how remote the
  /// node is from the quotes of the smile that must make room.
  [[nodiscard]] double least_growth(double start, const Quoted& later, double remoteness) const {
    const double share = least_forward_share + unquoted_forward_share * remoteness / (1 + remoteness);
    return share * later.variances[mesh_.at_forward()] * (1 - start / later.time);
  }

  [[nodiscard]] std::vector<double> floors(const Quoted& own, std::vector<double> before,
                                           double start) const {
    for (std::size_t node = 0; node < mesh_.size(); ++node)
      before[node] += least_growth(start, own, own.remoteness[node]);
    return before;
  }

  [[nodiscard]] std::vector<double> ceilings(std::size_t smile) const {
    constexpr double most_remoteness = 4;
    const Quoted& own = quoted_[smile];
    std::vector<double> ceilings(mesh_.size(), HUGE_VAL);
    for (const Quoted& later : std::span(quoted_).subspan(smile + 1)) {
      for (std::size_t node = 0; node < mesh_.size(); ++node) {
        // Beyond its quotes, the later smile can make room itself.
        const double say = 1 - later.remoteness[node] / most_remoteness;
        if (say <= 0) continue;
        const double room = later.variances[node] / say - least_growth(own.time, later, own.remoteness[node]);
        ceilings[node] = lesser(ceilings[node], room);
      }
    }
    return ceilings;
  }

  const Outlook& outlook_;
  const SmileMesh& mesh_;
  Smiles smiles_;
  std::vector<Quoted> quoted_;
};

}  // namespace

std::vector<std::vector<double>> slices_of(const Outlook& outlook, std::span<const LocalVols::Sheet> sheets,
                                           const SmileMesh& mesh) {
  const Slicer slicer(outlook, sheets, mesh);
  std::vector<std::vector<double>> slices;
  for (const LocalVols::Sheet& sheet : sheets)
    slices.push_back(slicer.slice(sheet, slices.empty() ? std::vector<double>(mesh.size()) : slices.back()));
  return slices;
}

}  // namespace furrow::jobs::price
