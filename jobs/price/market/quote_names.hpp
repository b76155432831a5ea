// Quotes in a message.
#pragma once

#include <spdlog/fmt/fmt.h>

#include "price/market/smiles.hpp"

namespace furrow::jobs::price {

/// "the vols 0.25 (maturity 1, strike 90) and 0.2 (maturity 1, strike 100)"
inline std::string named_quotes(std::span<const VolQuote> quotes, std::span<const std::size_t> places) {
  std::string text = places.size() == 1 ? "the vol" : "the vols";
  for (std::size_t at = 0; at < places.size(); ++at) {
    const VolQuote& quote = quotes[places[at]];
    const char* joint = at == 0 ? "" : at + 1 == places.size() ? " and" : ",";
    text +=
        fmt::format("{} {:g} (maturity {:g}, strike {:g})", joint, quote.vol, quote.maturity, quote.strike);
  }
  return text;
}

}  // namespace furrow::jobs::price
