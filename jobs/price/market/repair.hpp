// A spline through quotes that allow no arbitrage may allow one between them, or in its wings.
#pragma once

#include "price/market/mesh.hpp"

namespace furrow::jobs::price {

/// A repair keeps SmileShape::density above this, and so the local vol under about 4.5 times the forward vol.
inline constexpr double least_density = 0.05;

/// One maturity's total variances, at the nodes of a mesh.
struct SmileToRepair {
  std::vector<double> variances;
  std::vector<double> floors;    ///< From the maturity before. These prevail over the quotes.
  std::vector<double> ceilings;  ///< From later quotes. These yield to its own.
  std::vector<double> quoted;    ///< The moneyness of each quote.
};

/// The variances themselves if they have a density and are within their bounds. Otherwise those that do and
/// are, with the least change at the quotes, and then with the smoothest. They are continuous in the smile.
std::vector<double> repaired(const SmileMesh& mesh, const SmileToRepair& smile);

}  // namespace furrow::jobs::price
