#include "price/market/surface.hpp"

#include "furrow/hash.hpp"

namespace furrow::jobs::price {
namespace {

std::vector<VolQuote> by_maturity_and_strike(std::vector<VolQuote> quotes) {
  std::ranges::sort(quotes, {},
                    [](const VolQuote& quote) { return std::pair(quote.maturity, quote.strike); });
  return quotes;
}

/// Calls visit(smile, log strike, share) for each smile that has a say.
template <class Visit>
void for_smiles_at(const Smiles& smiles, const Outlook& outlook, double maturity, double strike,
                   const Visit& visit) {
  const Smiles::Blend blend = smiles.blend_at(maturity);
  const double forward = outlook.forward(maturity);
  for (std::size_t which = 0; which < 2 && blend.shares[which] != 0; ++which) {
    const std::size_t smile = blend.smiles[which];
    visit(smile, log(strike * (outlook.forward(smiles.maturity(smile)) / forward)), blend.shares[which]);
  }
}

/// An option that ends today has the vol of one that ends at once.
constexpr double least_surface_time = 1e-12;
/// A strike of 0 has no logarithm, and no use for a vol.
constexpr double least_surface_strike = 1e-12;

}  // namespace

Surface::Surface(std::vector<VolQuote> quotes)
    : quotes_(by_maturity_and_strike(std::move(quotes))), smiles_(quotes_) {
  Hash hash;
  for (const VolQuote& quote : quotes_) hash.add(quote.maturity).add(quote.strike).add(quote.vol);
  hash_ = hash.value();
}

std::vector<VolQuote> Surface::quotes(const Bump& bump) const {
  std::vector<VolQuote> moved = quotes_;
  const Nudge nudge = bump.of(Bump::vol);
  for (std::size_t place = 0; place < moved.size(); ++place) {
    if (nudge.point == Nudge::every || nudge.point == static_cast<int>(place)) moved[place].vol += nudge.size;
  }
  return moved;
}

double Surface::implied_vol(const Outlook& outlook, double maturity, double strike) const {
  maturity = greater(maturity, least_surface_time);
  strike = greater(strike, least_surface_strike);
  const auto vol_on = [&](const Smiles& smiles) {
    double variance = 0;
    for_smiles_at(smiles, outlook, maturity, strike, [&](std::size_t smile, double log_strike, double share) {
      variance += share * smiles.variance(smile, log_strike);
    });
    return sqrt(variance / maturity);
  };
  return outlook.bump().of(Bump::vol).size == 0 ? vol_on(smiles_) : vol_on(Smiles(quotes(outlook.bump())));
}

std::vector<double> Surface::weights(const Outlook& outlook, double maturity, double strike) const {
  maturity = greater(maturity, least_surface_time);
  strike = greater(strike, least_surface_strike);
  const auto weights_on = [&](const std::vector<VolQuote>& quotes, const Smiles& smiles) {
    std::vector<double> weights(quotes.size());
    double variance = 0;
    for_smiles_at(smiles, outlook, maturity, strike, [&](std::size_t smile, double log_strike, double share) {
      variance += share * smiles.variance(smile, log_strike);
      smiles.add_derivatives(smile, log_strike, share, weights);
    });
    const double scale = 1 / sqrt(variance * maturity);
    for (std::size_t place = 0; place < quotes.size(); ++place)
      weights[place] *= scale * quotes[place].vol * quotes[place].maturity;
    return weights;
  };
  if (outlook.bump().of(Bump::vol).size == 0) return weights_on(quotes_, smiles_);
  const std::vector<VolQuote> moved = quotes(outlook.bump());
  return weights_on(moved, Smiles(moved));
}

}  // namespace furrow::jobs::price
