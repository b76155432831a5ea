#include "price/pricer.hpp"

#include <algorithm>
#include <numeric>

#include "furrow/error.hpp"
#include "furrow/memory.hpp"
#include "furrow/parallel.hpp"
#include "price/european_kernel.hpp"
#include "price/grid/common.hpp"

namespace furrow::jobs::price {

double pricing_bytes(u64 rows, const Method& method) {
  return static_cast<double>(rows *
                             (sizeof(Seat) + sizeof(EuropeanRow) + method.layout().words() * sizeof(u64)));
}

Pricer::Pricer(const Method& method, std::vector<Contract> contracts, Options& options)
    : method_(method),
      contracts_(std::move(contracts)),
      ladder_(options, contracts_),
      cases_(contracts_, ladder_, method),
      closed_forms_(contracts_.size(), INFINITY) {
  require_memory(pricing_bytes(cases_.size(), method_),
                 "pricing " + std::to_string(contracts_.size()) + " rows with these options");
  routes_.resize(cases_.size());
  seats_.resize(cases_.size());
  for_each_block(cases_.size(), [this](u64 begin, u64 end) {
    for (u64 group = begin; group < end; ++group) routes_[group] = route_of(cases_.at(group));
  });
  make_solvers();
}

void Pricer::make_solvers() {
  std::array<std::vector<u32>, route_count> groups;
  for (u32 group = 0; group < seats_.size(); ++group) {
    std::vector<u32>& own = groups.at(static_cast<std::size_t>(routes_[group]));
    seats_[group].place = own.size() & Seat::last_place;
    own.push_back(group);
  }
  for (std::size_t route = 0; route < route_count; ++route) {
    const std::vector<u32>& own = groups.at(route);
    if (own.empty()) continue;
    solvers_.at(route) = maker_for(static_cast<Route>(route))(
        method_, static_cast<u32>(own.size()), [&](u32 place) { return cases_.at(own[place]); });
  }
  for_each_block(seats_.size(), [this](u64 begin, u64 end) {
    for (u64 group = begin; group < end; ++group)
      seats_[group].kernel = solver(group).kernel(seats_[group].place) & Seat::european;
  });
}

Shape Pricer::shape() const {
  constexpr u64 most_tally_words = u64{1} << 30;
  const auto europeans = static_cast<std::size_t>(std::ranges::count(routes_, Route::european));
  Shape shape{.group_units = std::vector<u64>(seats_.size()),
              .item_name = "paths",
              .staged = method_.target_error.has_value(),
              // The others' unit takes a warp, and its registers leave room for a quarter of a GPU's threads.
              .gpu_threads_per_unit = europeans == routes_.size() ? 1U : 4 * 32U,
              .same_on_all_devices = !method_.single_precision || !method_.is_plain() || europeans == 0,
              .group_words = std::vector<u32>(seats_.size())};
  for (const std::unique_ptr<Solver>& own : solvers_) {
    if (!own) continue;
    shape.staged = shape.staged || own->has_own_stages();
    shape.parameters += own->parameters();
  }
  for_each_block(seats_.size(), [&](u64 begin, u64 end) {
    for (u64 group = begin; group < end; ++group) {
      shape.group_units[group] = solver(group).units(seats_[group].place);
      shape.group_words[group] = solver(group).words(seats_[group].place);
    }
  });

  const auto has = [this](Route route) { return solvers_.at(static_cast<std::size_t>(route)) != nullptr; };
  shape.items = static_cast<double>(seats_.size()) * static_cast<double>(method_.paths());
  if (has(Route::grid) || has(Route::implicit_grid)) {
    shape.item_name = "units";
    shape.items = std::accumulate(shape.group_units.begin(), shape.group_units.end(), 0.0);
  }
  // Weighing millions of quick rows that are all alike would show in their time.
  const bool is_all_on_grids = std::ranges::count(routes_, Route::grid) == std::ssize(routes_);
  if (europeans != routes_.size() && (!is_all_on_grids || method_.target_error)) {
    shape.unit_cost = [this](Unit unit) {
      return solver(unit.group).unit_cost(seats_[unit.group].place, unit.index);
    };
  }

  if (std::accumulate(shape.group_words.begin(), shape.group_words.end(), u64{0}) > most_tally_words)
    throw InputError("with these options the book's sums take more than 8 GiB; split it");
  const auto [narrowest, widest] = std::ranges::minmax(shape.group_words);
  shape.tally_words = static_cast<int>(widest);
  if (narrowest == widest) shape.group_words = {};
  return shape;
}

Kernel Pricer::load(Device& device) const {
  Kernels kernels;
  const Seat* seats = device.upload<Seat>(seats_);
  for (const std::unique_ptr<Solver>& own : solvers_) {
    if (own) own->load(device, seats, kernels);
  }
  if (kernels.size() == 1) return kernels.begin()->second;
  return [this, kernels](const Launch& launch) {
    u32 wanted = 0;
    for (const Piece& piece : launch.pieces()) wanted |= 1U << seats_[piece.first.group].kernel;
    for (const auto& [number, kernel] : kernels) {
      if ((wanted >> number & 1) != 0) kernel(launch);
    }
  };
}

u64 Pricer::stage_end(u64 group, const u64* tally, u64 done) const {
  const Solver& own = solver(group);
  if (!method_.target_error && !own.has_own_stages()) return all_units;
  return own.stage_end(seats_[group].place, cases_.at(group), tally, done);
}

bool Pricer::is_on_grid(u64 group) const {
  return routes_[group] == Route::grid || routes_[group] == Route::implicit_grid;
}

std::optional<Growth> Pricer::growth_from(const Pricer& smaller) const {
  const std::optional<double> before = smaller.method_.target_error;
  const std::optional<double> target = method_.target_error;
  if (method_.samples < smaller.method_.samples || (before && !(target && *target <= *before)))
    return std::nullopt;
  const bool has_more_paths = method_.samples > smaller.method_.samples;
  const bool has_first_target = target && !before;
  // A grid always had a target. A row that took all its paths cannot tell where a target would have stopped
  // it.
  const auto goes_further = [this, &smaller](u64 group) {
    if (!is_on_grid(group)) return false;
    const Case own = cases_.at(group);
    return grid::target_of(method_, *own.contract) <= grid::target_of(smaller.method_, *own.contract);
  };
  if (has_first_target && !has_more_paths) {
    u64 row = 0;
    while (row < contracts_.size() && !goes_further(row)) ++row;
    if (row == contracts_.size()) return std::nullopt;
  }
  return Growth{[=, &smaller](std::size_t group) -> u64 {
    if (has_first_target && !goes_further(group)) return 0;
    return has_more_paths ? smaller.solver(group).full_units(smaller.seats_[group].place) : all_units;
  }};
}

StageParameters Pricer::stage_parameters(u64 group, const u64* tally, u64 end) const {
  return solver(group).stage_parameters(seats_[group].place, tally, end);
}

std::optional<Estimate> Pricer::estimate(u64 group, const Totals& totals) const {
  return solver(group).estimate(seats_[group].place, cases_.at(group), totals.tally(group));
}

Greeks Pricer::greeks(u64 group, const Totals& totals) const {
  return solver(group).greeks(seats_[group].place, cases_.at(group), totals.tally(group));
}

std::optional<double> Pricer::closed_form(u64 row) const {
  double& value = closed_forms_[row];
  if (std::isinf(value)) {
    value = closed_form_of(contracts_[row], routes_[row]).value_or(NAN);
    if (std::isinf(value)) value = NAN;
  }
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

}  // namespace furrow::jobs::price
