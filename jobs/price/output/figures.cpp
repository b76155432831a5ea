#include "price/output/figures.hpp"

#include <spdlog/fmt/fmt.h>

#include <boost/algorithm/string/join.hpp>

namespace furrow::jobs::price {

std::string with_error(const Measured& measured) {
  const double value = measured.value + 0.0;
  const double error = measured.std_error;
  if (std::isnan(value)) return "";
  if (!(error > 0) || !std::isfinite(error)) return fmt::format("{:.8g} ± {:g}", value, error);
  const int places = 1 - static_cast<int>(std::floor(std::log10(error)));
  if (places < 0 || places > 8) return fmt::format("{:.8g} ± {:.2g}", value, error);
  return fmt::format("{0:.{2}f} ± {1:.{2}f}", value, error, places);
}

std::string flags_of(const Estimate& estimate) {
  std::vector<std::string> flags;
  if (estimate.few_paid) flags.emplace_back("few-paid");
  if (estimate.misses_target) flags.emplace_back("target-missed");
  if (estimate.heavy_tail) flags.emplace_back("heavy-tail");
  if (estimate.is_lower_bound) flags.emplace_back("lower-bound");
  return boost::join(flags, " ");
}

}  // namespace furrow::jobs::price
