#include "price/book/correlations.hpp"

#include <spdlog/fmt/fmt.h>

#include "furrow/math.hpp"
#include "price/book/lists.hpp"
#include "price/cells.hpp"

namespace furrow::jobs::price {
namespace {

// How far below 0 the least eigenvalue may be.
constexpr double arithmetic_rounding = 1e-12;
constexpr double printed_rounding = 1e-5;

/// How many of the first assets have a matrix that Cholesky's method can factor, with `lift` on its diagonal.
std::size_t consistent_assets(const std::vector<double>& correlations, std::size_t assets, double lift) {
  std::vector<double> factor(assets * assets);
  for (std::size_t asset = 0, pair = 0; asset < assets; ++asset) {
    const auto covered = [&](std::size_t other) {
      double sum = 0;
      for (std::size_t earlier = 0; earlier < asset; ++earlier)
        sum += factor[asset * assets + earlier] * factor[other * assets + earlier];
      return sum;
    };
    const double own = 1 + lift - covered(asset);
    if (!(own > 0)) return asset;
    for (std::size_t later = asset + 1; later < assets; ++later)
      factor[later * assets + asset] = (correlations[pair++] - covered(later)) / sqrt(own);
  }
  return assets;
}

}  // namespace

std::vector<double> correlations_in(const Row& row, std::size_t assets) {
  // A triangle may have a mark between its rows, and spaces within them.
  Items items;
  for (const std::string_view part : items_of(row.text("correlation"))) {
    for (const std::string_view item : items_of(part)) items.push_back(item);
  }
  const std::size_t pairs = assets * (assets - 1) / 2;
  if (items.size() != 1 && items.size() != pairs) {
    row.refuse(
        "correlation",
        fmt::format(
            "lists {} figures for {} assets; give one for all pairs{}", items.size(), assets,
            pairs == 1
                ? ""
                : fmt::format(", or the {} of the upper triangle by rows (12, 13, ..., 23, ...)", pairs)));
  }
  std::vector<double> correlations = figures_in(row, "correlation", items, correlation_in);
  correlations.resize(pairs, double{correlations.front()});
  return correlations;
}

void settle_correlations(const Row& row, std::string_view column, std::vector<double>& correlations,
                         std::size_t assets) {
  if (consistent_assets(correlations, assets, arithmetic_rounding) == assets) return;
  if (const std::size_t sound = consistent_assets(correlations, assets, printed_rounding); sound < assets) {
    row.refuse(
        column,
        fmt::format("{} not positive semi-definite: no prices can move together as the first {} "
                    "assets are said to; correct their correlations",
                    column == "correlation" ? "is" : "has correlations in the market that are", sound + 1));
  }
  for (double& correlation : correlations) correlation /= 1 + printed_rounding;
}

}  // namespace furrow::jobs::price
