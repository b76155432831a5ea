// Call prices, as multiples of the forward, fall with the strike, are convex in it, and rise with the
// maturity. So none may lie above the lower hull of those of its own maturity and later ones (Davis and
// Hobson, 2007).
#include "price/market/black.hpp"
#include "price/market/quote_names.hpp"
#include "price/market/surface.hpp"

namespace furrow::jobs::price {
namespace {

/// Of the forward: a hundredth of a cent in 100, which nobody can trade.
constexpr double least_arbitrage = 1e-6;
constexpr std::size_t most_arbitrages_named = 3;
/// The call of strike 0, which is worth the forward.
constexpr std::size_t no_quote = ~std::size_t{0};

/// The prices that a quote may stand for.
struct CallRange {
  std::size_t quote;
  double strike;
  double low;
  double high;
};

struct Arbitrage {
  double gain;
  const char* kind;
  std::vector<std::size_t> quotes;
};

/// Of their high prices, from the strike 0 to the cheapest. It is flat beyond.
std::vector<CallRange> hull_of(std::vector<CallRange> calls) {
  std::ranges::sort(calls, {},
                    [](const CallRange& call) { return std::tie(call.strike, call.high, call.quote); });
  std::vector<CallRange> hull{{no_quote, 0, 1, 1}};
  for (const CallRange& call : calls) {
    if (call.high >= hull.back().high) continue;
    while (hull.size() > 1) {
      const CallRange& first = hull[hull.size() - 2];
      if ((hull.back().high - first.high) * (call.strike - first.strike) <
          (call.high - first.high) * (hull.back().strike - first.strike))
        break;
      hull.pop_back();
    }
    hull.push_back(call);
  }
  return hull;
}

/// Adds those of selling one of the calls and buying the hull's.
void find_arbitrages(std::span<const CallRange> calls, const std::vector<CallRange>& hull, bool is_calendar,
                     std::vector<Arbitrage>& found) {
  for (const CallRange& call : calls) {
    const auto above = std::ranges::upper_bound(hull, call.strike, {}, &CallRange::strike);
    const CallRange& below = above[-1];
    const bool is_beyond = above == hull.end();
    const double share = is_beyond ? 0 : (call.strike - below.strike) / (above->strike - below.strike);
    const double gain = call.low - below.high - (is_beyond ? 0 : share * (above->high - below.high));
    if (gain <= least_arbitrage) continue;
    std::vector<std::size_t> quotes{call.quote};
    if (below.quote != no_quote) quotes.push_back(below.quote);
    if (share > 0) quotes.push_back(above->quote);
    std::ranges::sort(quotes);
    const char* kind = is_beyond ? "call-spread" : below.quote == no_quote ? "put-spread" : "butterfly";
    found.push_back({gain, is_calendar ? "calendar" : kind, quotes});
  }
}

}  // namespace

std::string Surface::arbitrage(const Outlook& outlook) const {
  const std::vector<VolQuote> moved = quotes(outlook.bump());
  std::vector<CallRange> calls;
  std::vector<Arbitrage> found;
  for (std::size_t smile = 0; smile < smiles_.size(); ++smile) {
    const CashVols cash(outlook, smiles_.maturity(smile));
    for (const VolQuote& quote : smiles_.part_of(moved, smile)) {
      const double strike = quote.strike / cash.forward();
      const double deviation = cash.black_deviation(strike, quote.vol);
      const double doubt = deviation * lesser(quote_rounding / quote.vol, 0.5);
      const double intrinsic = greater(1 - strike, 0.0);
      calls.push_back({calls.size(), strike, intrinsic + time_value(strike, deviation - doubt),
                       intrinsic + time_value(strike, deviation + doubt)});
    }
    const auto own = smiles_.part_of(calls, smile);
    find_arbitrages(own, hull_of({own.begin(), own.end()}), false, found);
  }
  if (found.empty()) {
    std::vector<CallRange> later;
    for (std::size_t smile = smiles_.size(); smile-- > 0;) {
      const auto own = smiles_.part_of(calls, smile);
      later.insert(later.end(), own.begin(), own.end());
      later = hull_of(later);
      find_arbitrages(own, later, true, found);
    }
  }

  // One wrong quote is in several arbitrages, of which the largest says enough.
  std::ranges::stable_sort(found, std::greater{}, &Arbitrage::gain);
  std::string text;
  std::vector<std::size_t> named;
  std::size_t count = 0;
  for (const Arbitrage& one : found) {
    if (std::ranges::find_first_of(one.quotes, named) != one.quotes.end()) continue;
    if (count++ == most_arbitrages_named) return text + "; and there are more";
    text += fmt::format("{}{} allow a {} arbitrage", text.empty() ? "" : "; ",
                        named_quotes(moved, one.quotes), one.kind);
    named.insert(named.end(), one.quotes.begin(), one.quotes.end());
  }
  return text;
}

}  // namespace furrow::jobs::price
