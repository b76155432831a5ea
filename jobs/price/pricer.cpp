#include "price/pricer.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "furrow/memory.hpp"
#include "price/path_launch.hpp"
#include "price/sobol_table.hpp"

namespace furrow::jobs::price {
namespace {

constexpr u64 most_tally_words = u64{1} << 30;
/// Enough for an error bar to size the next stage by.
constexpr u64 first_stage_samples = 4096;

}  // namespace

Pricer::Pricer(const Method& method, std::vector<Contract> contracts)
    : method_(method), contracts_(std::move(contracts)) {
  const std::size_t rows = contracts_.size();
  if (rows * tally_layout(method).words() > most_tally_words) {
    throw InputError("with these options a book may have " +
                     std::to_string(most_tally_words / tally_layout(method).words()) + " rows; split it");
  }
  const auto plain = static_cast<std::size_t>(
      std::count_if(contracts_.begin(), contracts_.end(),
                    [&](const Contract& contract) { return is_plain_european(contract, method); }));
  require_memory(pricing_bytes(rows, plain, method),
                 "pricing " + std::to_string(rows) + " rows with these options");
  lanes_.resize(plain > 0 ? rows : 0);
  options_.resize(plain < rows ? rows : 0);
  for (std::size_t row = 0; row < rows; ++row) {
    if (is_plain(row)) {
      lanes_[row] = european_lanes(contracts_[row], method.seed);
    } else {
      options_[row] = path_option(Plan(contracts_[row], method), method, scenario_count_);
      scenario_count_ += options_[row].scenarios;
    }
  }
}

Shape Pricer::shape() const {
  Shape shape{.group_units = {},
              .tally_words = static_cast<int>(tally_layout(method_).words()),
              .item_name = "paths",
              .items = static_cast<double>(contracts_.size()) * static_cast<double>(method_.paths()),
              .staged = method_.target_error.has_value(),
              // The path kernels' registers leave room for a quarter of a GPU's threads.
              .gpu_threads_per_unit = options_.empty() ? 1U : 4U,
              .same_on_all_devices = !method_.single_precision || lanes_.empty()};
  for (std::size_t row = 0; row < contracts_.size(); ++row)
    shape.group_units.push_back(blocks_for(method_.samples, lane_samples(row)) * method_.replicates());
  return shape;
}

Kernel Pricer::bind_paths(const Device& device, const PathOption* options, const Scenario* scenarios,
                          const u32* directions) const {
  const PathTally layout = tally_layout(method_);
  return method_.sobol ? price::bind_paths(
                             device,
                             PathKernel<SobolSampler>{
                                 options, scenarios, {directions}, layout, method_.samples, method_.twins()})
                       : price::bind_paths(
                             device, PathKernel<PseudoSampler>{
                                         options, scenarios, {}, layout, method_.samples, method_.twins()});
}

Kernel Pricer::load_all_rows(Device& device, const u32* directions) const {
  if (const std::lock_guard lock(scenarios_mutex_); scenarios_.empty()) {
    require_memory(static_cast<double>(scenario_count_ * sizeof(Scenario)), "preparing this book for a GPU");
    scenarios_.reserve(scenario_count_);
    for (std::size_t row = 0; row < contracts_.size(); ++row) {
      if (!is_plain(row)) add_scenarios(Plan(contracts_[row], method_), method_, scenarios_);
    }
  }
  return bind_paths(device, device.upload<PathOption>(options_), device.upload<Scenario>(scenarios_),
                    directions);
}

/// With Greeks a row has 3 kB of scenarios. A CPU thread makes them when it comes to the row, which shares
/// that work out, and keeps them in its cache.
Kernel Pricer::load_row_by_row(const Device& device, const u32* directions) const {
  return [this, &device, directions, held_row = ~u64{0},
          scenarios = std::vector<Scenario>()](const Launch& launch) mutable {
    for (const Piece& piece : launch.pieces()) {
      const u64 row = piece.first.group;
      if (is_plain(row)) continue;
      if (std::exchange(held_row, row) != row) {
        scenarios.clear();
        add_scenarios(Plan(contracts_[row], method_), method_, scenarios);
      }
      PathOption option = options_[row];
      option.first_scenario = 0;
      bind_paths(device, &option, scenarios.data(),
                 directions)(launch.over({0, piece.first.index}, piece.units, launch.tally_of(row)));
    }
  };
}

Kernel Pricer::load(Device& device) const {
  std::vector<Kernel> kernels;
  if (!lanes_.empty()) {
    const EuropeanLanes* lanes = device.upload<EuropeanLanes>(lanes_);
    kernels.push_back(method_.single_precision ? device.bind(EuropeanKernel<float>{lanes, method_.samples})
                                               : device.bind(EuropeanKernel<double>{lanes, method_.samples}));
  }
  if (!options_.empty()) {
    const u32* directions = method_.sobol ? device.upload<u32>(sobol_directions()) : nullptr;
    kernels.push_back(device.is_gpu() ? load_all_rows(device, directions)
                                      : load_row_by_row(device, directions));
  }
  return [kernels](const Launch& launch) {
    for (const Kernel& kernel : kernels) kernel(launch);
  };
}

std::optional<Estimate> Pricer::estimate(std::size_t row, const u64* tally) const {
  if (!supports_estimate(method_, tally)) return std::nullopt;
  if (is_plain(row)) return european_estimate(contracts_[row], lanes_[row], tally, method_.single_precision);
  return path_estimate(Plan(contracts_[row], method_), method_, options_[row], tally);
}

std::vector<Measured> Pricer::greeks(std::size_t row, const u64* tally) const {
  if (!method_.greeks) return {};
  return path_greeks(Plan(contracts_[row], method_), method_, options_[row], tally);
}

std::optional<double> Pricer::closed_form(std::size_t row) const {
  closed_forms_.resize(contracts_.size(), INFINITY);
  double& value = closed_forms_[row];
  if (std::isinf(value)) {
    value = Plan(contracts_[row], method_).closed_form().value_or(NAN);
    if (std::isinf(value)) value = NAN;
  }
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

double Pricer::steps(std::size_t row, const u64* tally) const {
  return static_cast<double>(tally[0]) * (is_plain(row) ? 1.0 : static_cast<double>(options_[row].steps));
}

bool Pricer::meets_target(const Estimate& estimate) const {
  return !method_.target_error || (estimate.price.std_error <= *method_.target_error && !estimate.few_paid);
}

/// A stage aims a tenth past what the error so far asks for, but trusts it for an eightfold step at most.
/// Sobol points are even only in powers of two, and their error falls faster, so they double.
u64 Pricer::stage_end(std::size_t row, const u64* tally, u64 done) const {
  const std::optional<Estimate> so_far = done == 0 ? std::nullopt : estimate(row, tally);
  if (!so_far)
    return greater<u64>(2 * done,
                        greater<u64>(first_stage_samples / lane_samples(row), method_.replicates()));
  if (meets_target(*so_far)) return done;
  if (method_.sobol) return 2 * done;
  const double ratio = so_far->price.std_error / method_.target_error.value_or(1);
  const double growth = so_far->few_paid ? 8 : lesser(1.1 * ratio * ratio, 8.0);
  return static_cast<u64>(std::ceil(static_cast<double>(done) * growth));
}

}  // namespace furrow::jobs::price
