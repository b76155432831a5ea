#include "price/assets/calendar.hpp"

#include "price/market/dupire.hpp"

namespace furrow::jobs::price::multi {
namespace {

std::vector<double> evenly_spaced(double first, double last, u32 count) {
  std::vector<double> times(count, last);
  for (u32 place = 0; place + 1 < count; ++place) times[place] = first + (last - first) * place / (count - 1);
  return times;
}

std::vector<double> exercise_dates(const Contract& contract) {
  constexpr double eve = 100 * Stop::least_years;
  const bool is_american = contract.exercises == Terms::american;
  const u32 count = is_american ? american_dates(contract.maturity) : contract.exercises;
  std::vector<double> dates = evenly_spaced(contract.maturity / count, contract.maturity, count);
  for (const Asset& asset : contract.setting->assets) {
    for (const Point& paid : asset.cash) {
      if (is_american && paid.time > eve) dates.insert(dates.end(), {paid.time - eve, paid.time});
    }
  }
  return dates;
}

std::vector<double> dates_of(const Contract& contract) {
  if (contract.exercises != 0) return exercise_dates(contract);
  const OnIndex* option = option_in(contract);
  if (option != nullptr && (option->barrier.level == 0 || option->barrier.was_hit)) return {};
  if (option == nullptr || !contract.setting->dates.empty()) return contract.setting->dates;
  return evenly_spaced(contract.first_fixing, contract.maturity, contract.fixings);
}

}  // namespace

u32 american_dates(double maturity) {
  return static_cast<u32>(std::clamp(std::ceil(48 * maturity), 32.0, 96.0));
}

const OnIndex* option_in(const Contract& contract) {
  return contract.product.visit([]<class Kind>(const Kind& kind) -> const OnIndex* {
    if constexpr (std::is_base_of_v<OnIndex, Kind>) {
      return &kind;
    } else {
      return nullptr;
    }
  });
}

std::vector<Stop> stops_of(const Contract& contract) {
  const Setting& setting = *contract.setting;
  std::vector<Stop> all = {{contract.maturity, false}};
  for (const double time : dates_of(contract)) all.push_back({time, true});
  const auto add = [&](double time) {
    if (time > 0 && time < contract.maturity) all.push_back({time, false});
  };
  for (std::size_t asset = 0; asset < setting.assets.size(); ++asset) {
    for (const Point& paid : setting.assets[asset].cash) add(paid.time);
    for (const Point& point : setting.assets[asset].vol.points) add(point.time);
    if (contract.model.is<LocalVol>())
      std::ranges::for_each(shared_local_vols(setting, asset)->changes_until(contract.maturity), add);
  }
  std::ranges::sort(all, {}, &Stop::time);

  std::vector<Stop> stops;
  for (const Stop& stop : all) {
    if (!stops.empty() && stop.time - stops.back().time < Stop::least_years) {
      stops.back() = {stop.time, stop.is_date || stops.back().is_date,
                      stop.is_needed || stops.back().is_needed};
    } else {
      stops.push_back(stop);
    }
  }
  for (std::size_t place = 1; place < stops.size(); ++place)
    stops[place].date = stops[place - 1].date + (stops[place - 1].is_date ? 1 : 0);
  return stops;
}

}  // namespace furrow::jobs::price::multi
