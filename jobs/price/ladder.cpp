#include "price/ladder.hpp"

#include <spdlog/fmt/fmt.h>

#include <boost/algorithm/string.hpp>
#include <charconv>
#include <set>

#include "furrow/parallel.hpp"
#include "price/european.hpp"
#include "price/implied.hpp"
#include "price/market/dupire.hpp"

namespace furrow::jobs::price {
namespace {

constexpr u64 most_scenarios = 10'000;
constexpr double largest_percentage = 1000;

Shock shock_in(Options& options, Ladder::What what, std::string_view text) {
  Shock shock{.is_relative = text.ends_with('%')};
  std::string_view digits = text.substr(0, text.size() - (shock.is_relative ? 1 : 0));
  if (digits.starts_with('+')) digits.remove_prefix(1);
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), shock.size);
  if (error != std::errc() || end != digits.end() || !std::isfinite(shock.size))
    options.refuse("shock", fmt::format("has \"{}\", which is no number or percentage", text));
  if (shock.is_relative && (shock.size <= -100 || shock.size > largest_percentage))
    options.refuse("shock", fmt::format("has {}, and a percentage must be above -100% and at most {}%", text,
                                        largest_percentage));
  if (!shock.is_relative && what != Ladder::spot && std::fabs(shock.size) >= 1) {
    options.refuse("shock",
                   fmt::format("moves the {0} by {1:g} points; write {2:g} to add {3:g} points, or "
                               "{3:g}% to change it by that share of itself",
                               Ladder::names.at(what), 100 * shock.size, shock.size / 100, shock.size));
  }
  return shock.size == 0 ? Shock{} : shock;
}

Ladder::Axis axis_in(Options& options, const std::string& text) {
  const std::size_t equals = text.find('=');
  const std::string name = boost::to_lower_copy(text.substr(0, equals));
  const auto* known = std::ranges::find(Ladder::names, name);
  if (equals == std::string::npos || known == Ladder::names.end()) {
    options.refuse("shock",
                   fmt::format("cannot have \"{}\"; write spot, vol, rate or dividend and its moves, such as "
                               "spot=-10%,0,10%",
                               text));
  }
  Ladder::Axis axis{static_cast<Ladder::What>(known - Ladder::names.begin()), {}};
  std::vector<std::string> items;
  boost::split(items, text.substr(equals + 1), [](char letter) { return letter == ','; });
  for (const std::string& item : items)
    axis.shocks.push_back(shock_in(options, axis.what, boost::trim_copy(item)));
  return axis;
}

void shock_points(std::vector<Point>& points, const Shock& shock, double least = -HUGE_VAL) {
  for (Point& point : points) point.value = greater(shock.on(point.value), least);
}

}  // namespace

std::string Shock::text() const { return fmt::format("{}{}", size, is_relative ? "%" : ""); }

Ladder::Ladder(Options& options, const std::vector<Contract>& contracts) {
  if (!options.has("shock")) return;
  u64 count = 1;
  std::vector<std::string> spelled;
  for (const std::string& text : options.list("shock")) {
    Axis axis = axis_in(options, text);
    if (std::ranges::count(axes_, axis.what, &Axis::what) != 0)
      options.refuse("shock", fmt::format("names the {} twice", names.at(axis.what)));
    count *= axis.shocks.size();
    if (count > most_scenarios)
      options.refuse("shock", fmt::format("makes more than {} scenarios", most_scenarios));
    std::vector<std::string> items;
    for (const Shock& shock : axis.shocks) items.push_back(shock.text());
    spelled.push_back(fmt::format("{}={}", names.at(axis.what), boost::join(items, ",")));
    axes_.push_back(std::move(axis));
  }
  options.set("shock", spelled);
  scenarios_ = static_cast<u32>(count);
  for_each_block(contracts.size(), [&](u64 begin, u64 end) {
    for (u64 row = begin; row < end; ++row) check_range(options, contracts[row]);
  });
}

void Ladder::check_range(Options& options, const Contract& contract) const {
  for (const Axis& axis : axes_) {
    for (const Shock& shock : axis.shocks) {
      const auto check = [&](double own_spot, double own_vol) {
        const bool is_out =
            axis.what == spot
                ? shock.on(own_spot) < smallest_price || shock.on(own_spot) > largest_price
                : axis.what == vol && shock.on(own_vol) * sqrt(contract.maturity) > largest_deviation(false);
        if (!is_out) return;
        options.refuse("shock",
                       fmt::format("takes the {} of the row {} from {:g} to {:g}", names.at(axis.what),
                                   contract.id, axis.what == spot ? own_spot : own_vol,
                                   shock.on(axis.what == spot ? own_spot : own_vol)));
      };
      check(contract.spot, contract.vol);
      if (!contract.setting) continue;
      for (const Asset& asset : contract.setting->assets) check(asset.spot, asset.vol.points.back().value);
    }
  }
}

const Shock& Ladder::shock(u32 scenario, std::size_t axis) const {
  std::size_t rest = scenario;
  for (std::size_t later = axes_.size() - 1; later > axis; --later) rest /= axes_[later].shocks.size();
  return axes_[axis].shocks[rest % axes_[axis].shocks.size()];
}

bool Ladder::moves_nothing(u32 scenario) const {
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    if (shock(scenario, axis).size != 0) return false;
  }
  return true;
}

Contract Ladder::shocked(Contract contract, u32 scenario) const {
  std::optional<Setting> setting;
  if (contract.setting) setting = *contract.setting;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const What what = axes_[axis].what;
    const Shock& own = shock(scenario, axis);
    if (own.size == 0) continue;
    if (!setting) {
      double& figure =
          *std::array{&contract.spot, &contract.vol, &contract.rate, &contract.dividend}.at(what);
      figure = what == vol ? greater(own.on(figure), 0.0) : own.on(figure);
      continue;
    }
    if (what == rate) shock_points(setting->rate.points, own);
    for (Asset& asset : setting->assets) {
      if (what == spot) asset.spot = own.on(asset.spot);
      if (what == dividend) shock_points(asset.dividend.points, own);
      if (what == dividend && own.is_relative) {
        shock_points(asset.cash, own);
        shock_points(asset.later_cash, own);
      }
      if (what == vol) shock_points(asset.vol.points, own, 0);
      if (what == vol && asset.surface) asset.surface = shocked(asset.surface, own);
    }
  }
  if (!setting) return contract;
  for (std::size_t asset = 0; asset < setting->assets.size(); ++asset) {
    if (setting->assets[asset].surface)
      setting->assets[asset].vol.points = {{0, implied_vol_of(contract, *setting, asset)}};
  }
  give_setting(contract, std::move(*setting));
  return contract;
}

std::shared_ptr<const Surface> Ladder::shocked(const std::shared_ptr<const Surface>& surface,
                                               const Shock& shock) const {
  constexpr double least_quote = 1e-4;
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const Surface>& moved = surfaces_[{surface.get(), &shock}];
  if (!moved) {
    std::vector<VolQuote> quotes = surface->quotes();
    for (VolQuote& quote : quotes) quote.vol = greater(shock.on(quote.vol), least_quote);
    moved = std::make_shared<const Surface>(std::move(quotes));
  }
  return moved;
}

std::vector<std::string> Ladder::arbitrages(const std::vector<Contract>& contracts) const {
  constexpr std::size_t most_named = 10;
  std::vector<std::string> found;
  std::set<const Surface*> seen;
  for (const Contract& contract : contracts) {
    for (std::size_t asset = 0; contract.model.is<LocalVol>() && asset < contract.setting->assets.size();
         ++asset) {
      const Asset& own = contract.setting->assets[asset];
      if (!seen.insert(own.surface.get()).second) continue;
      for (u32 scenario = 0; scenario < scenarios_ && found.size() < most_named; ++scenario) {
        const std::shared_ptr<const Setting> moved = shocked(contract, scenario).setting;
        std::string fault = moved->assets[asset].surface->arbitrage(Outlook(*moved, asset));
        if (fault.empty()) fault = shared_local_vols(*moved, asset)->fault;
        if (!fault.empty()) found.push_back(fmt::format("{} at {}: {}", own.name, moves_of(scenario), fault));
      }
    }
  }
  return found;
}

std::string Ladder::moves_of(u32 scenario, std::size_t first_axis) const {
  std::vector<std::string> moves;
  for (std::size_t axis = first_axis; axis < axes_.size(); ++axis)
    moves.push_back(fmt::format("{} {}", names.at(axes_[axis].what), shock(scenario, axis).text()));
  return boost::join(moves, ", ");
}

Option shock_option() {
  return {.name = "shock",
          .placeholder = "NAME=MOVES",
          .help = "Also price each combination of these moves, such as spot=-10%,0,10% vol=-0.05,0.05",
          .kind = Option::Kind::list};
}

}  // namespace furrow::jobs::price
