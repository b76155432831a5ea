#include "price/market/mesh.hpp"

namespace furrow::jobs::price {

SmileMesh::SmileMesh(std::span<const LocalVols::Sheet> sheets) {
  // Two deviations from the forward, the nodes are about as close as that maturity's columns.
  constexpr double growth = 0.024;
  constexpr std::size_t spare_nodes = 4;
  double lowest = 0;
  double highest = 0;
  for (const LocalVols::Sheet& sheet : sheets) {
    lowest = lesser(lowest, sheet.least_moneyness);
    highest = greater(highest, sheet.moneyness_of(LocalVols::columns - 1));
  }
  // The first sheet ends before the first quotes, and has their shape.
  const double scale = 1 / (growth * sheets[lesser<std::size_t>(1, sheets.size() - 1)].columns_per_unit);
  const auto side = [&](double reach) {
    std::vector<double> distances;
    double power = 1;
    for (std::size_t spare = 0; spare < spare_nodes;) {
      power *= 1 + growth;
      distances.push_back(scale * (power - 1 / power) / 2);
      if (!(distances.back() < reach)) ++spare;
    }
    return distances;
  };
  for (const double distance : side(-lowest)) nodes_.push_back(-distance);
  std::ranges::reverse(nodes_);
  at_forward_ = nodes_.size();
  nodes_.push_back(0);
  for (const double distance : side(highest)) nodes_.push_back(distance);

  slopes_.resize(size());
  bends_.resize(size());
  for (std::size_t node = 1; node + 1 < size(); ++node) {
    const double below = nodes_[node] - nodes_[node - 1];
    const double above = nodes_[node + 1] - nodes_[node];
    const double down = 1 / (below * (below + above));
    const double up = 1 / (above * (below + above));
    slopes_[node] = {node - 1, {-above * down, above * down - below * up, below * up}};
    bends_[node] = {node - 1, {2 * down, -2 * (down + up), 2 * up}};
  }
}

SmileMesh::Stencil<4> SmileMesh::cubic_at(double moneyness) const {
  const auto next = std::upper_bound(nodes_.begin() + 3, nodes_.end() - 3, moneyness);
  Stencil<4> cubic{static_cast<std::size_t>(next - nodes_.begin()) - 2, {}};
  const double* near = &nodes_[cubic.first];
  for (std::size_t own = 0; own < 4; ++own) {
    double at_moneyness = 1;
    double at_own = 1;
    for (std::size_t step = 1; step < 4; ++step) {
      at_moneyness *= moneyness - near[(own + step) % 4];
      at_own *= near[own] - near[(own + step) % 4];
    }
    cubic.weights[own] = at_moneyness / at_own;
  }
  return cubic;
}

}  // namespace furrow::jobs::price
