#include "price/engine/rarity.hpp"

namespace furrow::jobs::price {
namespace {

struct Saddle {
  double tilt;
  double rarity;
};

/// Of the growth over these spans. It leaves in each the tilt of the model's own factor.
double cumulant_over(const Dynamics& dynamics, double tilt, std::span<Span> spans) {
  Cumulant cumulant;
  for (auto span = spans.rbegin(); span != spans.rend() && cumulant.total < HUGE_VAL; ++span) {
    const Terms& terms = dynamics.terms_in ? dynamics.terms_in(*span) : dynamics.terms;
    cumulant = dynamics.model.visit([&](const auto& kind) {
      return kind.cumulant(terms, tilt * span->tilt, span->years * span->legs, cumulant);
    });
    span->own_tilt = span->later_own_tilt = static_cast<float>(cumulant.own_tilt);
  }
  return cumulant.total;
}

/// The tilt towards `side` that makes the most of tilt × level - cumulant, which is concave.
Saddle saddle_of(const Dynamics& dynamics, double side, double level, std::span<Span> spans) {
  const auto rarity = [&](double size) {
    const double value = side * size * level - cumulant_over(dynamics, side * size, spans);
    return std::isnan(value) ? -HUGE_VAL : value;
  };
  double low = 0;
  double high = 1;
  for (double best = 0; high < 1e30; high *= 2) {
    const double next = rarity(high);
    if (next > Rarity::most) return {0, next};
    if (next <= best) break;
    low = high < 2 ? 0 : high / 2;
    best = next;
  }
  constexpr double golden = 0.6180339887498949;
  double kept = low + (high - low) * (1 - golden);
  double best = rarity(kept);
  for (int round = 0; round < 16; ++round) {
    const double other = low + high - kept;
    const double value = rarity(other);
    const bool is_better = value > best || (value == best && other < kept);
    const double worse = is_better ? kept : other;
    if (is_better) {
      kept = other;
      best = value;
    }
    (worse < kept ? low : high) = worse;
  }
  return {side * kept, greater(rarity(kept), 0.0)};
}

/// A leg's growth counts in the average of the prices from its end on.
void share_by_average(const Terms& terms, std::span<Span> spans) {
  double left = terms.fixings == 0 ? 1 : (terms.fixings - (terms.fixes_today() ? 1.0 : 0.0)) / terms.fixings;
  for (Span& span : spans) {
    const double own =
        terms.fixings == 0 ? span.years / terms.maturity : static_cast<double>(span.legs) / terms.fixings;
    span.tilt = static_cast<float>(left - (terms.fixings == 0 ? own : own - own / span.legs) / 2);
    left -= own;
  }
}

/// How many of the spans end nearest to this share of the life: one at least.
std::size_t spans_until(double share, const Terms& terms, std::span<const Span> spans) {
  std::size_t count = 1;
  for (double end = spans[0].years * spans[0].legs; count < spans.size(); ++count) {
    const double years = spans[count].years * spans[count].legs;
    if (end + years / 2 > share * terms.maturity) break;
    end += years;
  }
  return count;
}

Rarity rarity_of_end(const Dynamics& dynamics, double side, double level, std::span<Span> spans) {
  const Saddle saddle = saddle_of(dynamics, side, level, spans);
  return {saddle.rarity, saddle.tilt, saddle.tilt};
}

Rarity rarity_of_touch(const Dynamics& dynamics, const Goal& goal, std::span<Span> spans) {
  if (goal.side * goal.level <= 0) return {};
  // The likeliest path keeps one speed. Against a drift, that is no less than the drift's.
  const double way_back = goal.kind == Goal::touches ? 0 : std::fabs(goal.return_level - goal.level);
  const double against = -goal.side * cumulant_over(dynamics, 1e-4, spans) / 1e-4;
  const double way_out = std::fabs(goal.level);
  std::size_t early = spans_until(way_out / greater(way_out + way_back, against), dynamics.terms, spans);
  if (way_back > 0 && early == spans.size() && early > 1) --early;
  const Saddle out = saddle_of(dynamics, goal.side, goal.level, spans.first(early));
  const Saddle back =
      way_back == 0 || early == spans.size()
          ? Saddle{}
          : saddle_of(dynamics, -goal.side, goal.return_level - goal.level, spans.subspan(early));
  const bool turns = back.tilt != 0;
  for (Span& span : spans.first(early)) span.later_own_tilt = turns ? spans[early].own_tilt : 0;
  for (Span& span : spans.subspan(early)) {
    span.later_own_tilt = turns ? span.own_tilt : 0;
    span.own_tilt = 0;
  }
  return {out.rarity + back.rarity, out.tilt, back.tilt};
}

}  // namespace

bool may_be_rare(const Terms& terms, const Goal& goal, const Market& market) {
  if (goal.kind == Goal::none || market.model.deviation == 0) return false;
  const bool averages = goal.kind == Goal::averages_past;
  const double deviation = market.model.deviation;
  const double drift =
      ((terms.rate - terms.dividend) * terms.maturity - deviation * deviation / 2) / (averages ? 2 : 1);
  const double distance = goal.kind == Goal::touches_and_returns
                              ? std::fabs(2 * goal.level - goal.return_level) + std::fabs(drift)
                              : goal.side * (goal.level - drift);
  // Other models may have one thin tail.
  return distance > deviation * (market.is_black_scholes ? 1.8 : 0.6) / (averages ? 2 : 1);
}

Rarity rarity_of(const Dynamics& dynamics, const Goal& goal, std::span<Span> spans) {
  if (goal.kind == Goal::touches) return rarity_of_touch(dynamics, goal, spans);
  if (goal.kind == Goal::averages_past && !dynamics.terms_in) share_by_average(dynamics.terms, spans);
  if (goal.kind != Goal::touches_and_returns) return rarity_of_end(dynamics, goal.side, goal.level, spans);
  // Where many of the paths that end past the second level have touched the first, one tilt serves. A rarity
  // goes with the square of the way. Two tilts do worse where the first changes the model's own factor.
  const double common = dynamics.model.visit([](const auto& kind) { return kind.has_own_factor ? 6 : 2; });
  const Rarity end = rarity_of_end(dynamics, -goal.side, goal.return_level, spans);
  const double detour =
      std::fabs(2 * goal.level - goal.return_level) / greater(std::fabs(goal.return_level), tiny);
  const bool is_behind = goal.level * goal.return_level < 0;
  if (is_behind && end.size >= Rarity::least && end.size * (detour * detour - 1) < common) return end;
  return rarity_of_touch(dynamics, goal, spans);
}

}  // namespace furrow::jobs::price
