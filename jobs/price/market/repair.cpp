// Least squares in the relative change of the variances, in which a bound counts only while it is broken.
#include "price/market/repair.hpp"

#include "price/market/banded.hpp"

namespace furrow::jobs::price {
namespace {

// A quote at the forward has the weight 1. These are for each deviation of moneyness.
constexpr double change_weight = 1e-6;
constexpr double bend_weight = 1e-8;  ///< With the former, it spreads a change over a third of a deviation.
constexpr double ceiling_weight = 1e-3;
constexpr double density_weight = 1;
constexpr double floor_weight = 1e3;

class Repair {
 public:
  Repair(const SmileMesh& mesh, const SmileToRepair& smile)
      : mesh_(mesh), smile_(smile), lengths_(mesh.size()), variances_(mesh.size()) {
    for (std::size_t node = 0; node < mesh.size(); ++node)
      lengths_[node] = mesh.width(std::clamp<std::size_t>(node, 1, mesh.size() - 2)) / sqrt(first(node));
    for (const double moneyness : smile.quoted) {
      if (!mesh.covers(moneyness)) continue;
      const SmileMesh::Stencil<4> cubic = mesh.cubic_at(moneyness);
      // A quote far from the forward is worth little, and gives way first.
      const double nearness = 1 / (1 + moneyness * moneyness / (4 * cubic.of(smile.variances)));
      pins_.push_back({cubic, nearness * nearness * nearness * nearness});
    }
  }

  /// Gauss-Newton steps, until the largest is less than `precision`.
  void improve(std::vector<double>& changes, double stiffness, double precision) {
    constexpr int most_steps = 100;
    constexpr double least_share = 1e-9;
    constexpr double rounding = 1e-10;  // Of the cost.
    std::vector<double> tried(changes.size());
    double cost = cost_of(changes, stiffness);
    for (int count = 0; count < most_steps; ++count) {
      BandedSquares<4> squares(changes.size());
      for_each_term(changes, stiffness, [&](auto... term) { squares.add(term...); });
      const std::vector<double> step = std::move(squares).solve();
      double largest = 0;
      for (const double part : step) largest = greater(largest, ::fabs(part));
      for (double share = 1;; share /= 2) {
        if (share < least_share) return;
        for (std::size_t node = 0; node < step.size(); ++node)
          tried[node] = changes[node] + share * step[node];
        const double tried_cost = cost_of(tried, stiffness);
        if (!(tried_cost <= cost * (1 + rounding))) continue;
        cost = tried_cost;
        break;
      }
      changes.swap(tried);
      if (largest < precision) return;
    }
  }

  [[nodiscard]] const std::vector<double>& variances_after(const std::vector<double>& changes) {
    for (std::size_t node = 0; node < changes.size(); ++node)
      variances_[node] = first(node) * (1 + changes[node]);
    return variances_;
  }

 private:
  struct Pin {
    SmileMesh::Stencil<4> cubic;
    double weight;
  };

  [[nodiscard]] double first(std::size_t node) const { return smile_.variances[node]; }

  [[nodiscard]] double cost_of(const std::vector<double>& changes, double stiffness) {
    if (std::ranges::min(changes) <= -1) return HUGE_VAL;
    double cost = 0;
    for_each_term(changes, stiffness,
                  [&](double weight, double residual, auto...) { cost += weight * residual * residual; });
    return cost;
  }

  /// Calls add(weight, residual, first node, derivatives by the changes from there on).
  template <class Add>
  void for_each_term(const std::vector<double>& changes, double stiffness, const Add& add) {
    const std::vector<double>& variances = variances_after(changes);
    for (const Pin& pin : pins_) add(pin.weight, pin.cubic.of(changes), pin.cubic.first, pin.cubic.weights);
    for (std::size_t node = 0; node < mesh_.size(); ++node) {
      const double length = lengths_[node];
      add(change_weight * length, changes[node], node, std::array{1.0});
      const auto add_bound = [&](double weight, double bound) {
        add(weight * length, (variances[node] - bound) / first(node), node, std::array{1.0});
      };
      if (variances[node] < smile_.floors[node]) add_bound(stiffness * floor_weight, smile_.floors[node]);
      if (variances[node] > smile_.ceilings[node]) add_bound(ceiling_weight, smile_.ceilings[node]);
      if (node == 0 || node + 1 == mesh_.size()) continue;
      const SmileMesh::Stencil<3>& bend = mesh_.bend(node);
      add(bend_weight * length * first(node) * first(node), bend.of(changes), bend.first, bend.weights);
      const SmileShape shape = mesh_.shape(variances, node);
      const double lack = shape.density(mesh_.nodes()[node]) - least_density;
      if (lack < 0)
        add(stiffness * density_weight * length, lack, node - 1, density_derivatives(shape, node));
    }
  }

  [[nodiscard]] std::array<double, 3> density_derivatives(const SmileShape& shape, std::size_t node) const {
    const double moneyness = mesh_.nodes()[node];
    const double log_slope = shape.slope / shape.variance;
    const double pull = (1 - moneyness * log_slope / 2) * moneyness / shape.variance;
    const double by_slope = -pull - log_slope / 2 - shape.slope / 8;
    std::array<double, 3> derivatives{0, log_slope * (pull + log_slope / 4), 0};
    for (std::size_t at = 0; at < 3; ++at) {
      derivatives[at] += by_slope * mesh_.slope(node).weights[at] + mesh_.bend(node).weights[at] / 2;
      derivatives[at] *= first(node - 1 + at);
    }
    return derivatives;
  }

  const SmileMesh& mesh_;
  const SmileToRepair& smile_;
  std::vector<double> lengths_;  ///< That each node stands for, in deviations.
  std::vector<double> variances_;
  std::vector<Pin> pins_;
};

bool needs_repair(const SmileMesh& mesh, const SmileToRepair& smile) {
  for (std::size_t node = 0; node < mesh.size(); ++node) {
    const double variance = smile.variances[node];
    if (variance < smile.floors[node] || variance > smile.ceilings[node]) return true;
    if (node == 0 || node + 1 == mesh.size()) continue;
    if (mesh.shape(smile.variances, node).density(mesh.nodes()[node]) < least_density) return true;
  }
  return false;
}

}  // namespace

std::vector<double> repaired(const SmileMesh& mesh, const SmileToRepair& smile) {
  constexpr double rough_precision = 1e-4;
  constexpr double precision = 1e-11;  // Tables are subtracted over bumps of 1e-5.
  if (!needs_repair(mesh, smile)) return smile.variances;
  Repair repair(mesh, smile);
  std::vector<double> changes(mesh.size());
  // A stiff bound lets go of one node a step, so soft ones first find where they bind.
  for (const double stiffness : {1e-8, 1e-6, 1e-4, 1e-2}) repair.improve(changes, stiffness, rough_precision);
  repair.improve(changes, 1, precision);
  return repair.variances_after(changes);
}

}  // namespace furrow::jobs::price
