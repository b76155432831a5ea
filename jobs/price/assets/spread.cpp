#include "price/assets/spread.hpp"

#include "price/assets/calendar.hpp"

namespace furrow::jobs::price::multi {

Index index_of(const Contract& contract) {
  const OnIndex* option = option_in(contract);
  return option == nullptr ? Index::lowest : option->index;
}

Matrix correlations_of(const Setting& setting) {
  Matrix matrix(setting.assets.size());
  for (std::size_t first = 0, pair = 0; first < matrix.size(); ++first) {
    matrix(first, first) = 1;
    for (std::size_t second = first + 1; second < matrix.size(); ++second)
      matrix(first, second) = matrix(second, first) = setting.correlations.at(pair++);
  }
  return matrix;
}

IndexToday index_today(const Contract& contract, const std::vector<double>& prices) {
  const std::vector<Asset>& assets = contract.setting->assets;
  const Index index = index_of(contract);
  IndexToday today{0, std::vector<double>(prices.size())};
  if (index == Index::highest || index == Index::lowest) {
    today.amount = index == Index::highest ? std::ranges::max(prices) : std::ranges::min(prices);
    const auto leaders = static_cast<double>(std::ranges::count(prices, today.amount));
    for (std::size_t asset = 0; asset < prices.size(); ++asset)
      today.slopes[asset] = prices[asset] == today.amount ? 1 / leaders : 0;
    return today;
  }
  for (std::size_t asset = 0; asset < prices.size(); ++asset)
    today.amount +=
        assets[asset].weight * (index == Index::sum ? prices[asset] : log_of_moderate(prices[asset]));
  if (index == Index::product) today.amount = exp(today.amount);
  for (std::size_t asset = 0; asset < prices.size(); ++asset)
    today.slopes[asset] = assets[asset].weight * (index == Index::sum ? 1 : today.amount / prices[asset]);
  return today;
}

IndexSpread::IndexSpread(const Contract& contract)
    : contract_(contract), index_(index_of(contract)), correlations_(correlations_of(*contract.setting)) {
  std::vector<double> spots;
  for (const Asset& asset : contract.setting->assets) {
    Terms terms = contract;
    terms.vol = sqrt(asset.vol.mean(contract.maturity));
    traits_.push_back(contract.model.is<Heston>() ? asset.heston.traits(terms) : BlackScholes::traits(terms));
    spots.push_back(asset.spot);
    pulls_.push_back(index_ == Index::sum       ? asset.weight * asset.spot
                     : index_ == Index::product ? asset.weight
                                                : 1);
    size_ += std::fabs(pulls_.back());
  }
  if (index_ != Index::sum) size_ = index_today(contract, spots).amount;
}

double IndexSpread::most(double ModelTraits::*trait) const {
  return std::ranges::max(traits_, {}, trait).*trait;
}

double IndexSpread::vol_between(std::size_t asset, double from, double to) const {
  if (contract_.model.is<Heston>()) return traits_[asset].deviation / sqrt(contract_.maturity + tiny);
  const VolCurve& curve = contract_.setting->assets[asset].vol;
  return sqrt(greater(curve.total(to) - curve.total(from), 0.0) / (to - from + tiny));
}

double IndexSpread::deviation(double from, double to) const {
  std::vector<double> moves;
  for (std::size_t asset = 0; asset < pulls_.size(); ++asset)
    moves.push_back(pulls_[asset] * vol_between(asset, from, to) * sqrt(to - from));
  if (index_ == Index::highest || index_ == Index::lowest) {
    std::erase(moves, 0.0);
    return moves.empty() ? 0 : std::ranges::min(moves);
  }
  double variance = 0;
  for (std::size_t first = 0; first < moves.size(); ++first) {
    for (std::size_t second = 0; second < moves.size(); ++second)
      variance += moves[first] * moves[second] * correlations_(first, second);
  }
  return sqrt(greater(variance, 0.0));
}

double IndexSpread::usual_move() const {
  const double own = index_ == Index::sum       ? deviation(0, contract_.maturity)
                     : index_ == Index::product ? size_ * deviation(0, contract_.maturity)
                                                : size_ * most(&ModelTraits::deviation);
  return std::clamp(own, size_ * (1e-3 + 0.05 * lesser(most(&ModelTraits::deviation), 1.0)), size_) + tiny;
}

}  // namespace furrow::jobs::price::multi
