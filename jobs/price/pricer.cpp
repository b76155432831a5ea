#include "price/pricer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <memory>

#include "furrow/memory.hpp"
#include "price/path_launch.hpp"
#include "price/sobol_table.hpp"

namespace furrow::jobs::price {
namespace {

constexpr u64 most_tally_words = u64{1} << 30;
/// Enough for an error bar to size the next stage by.
constexpr u64 first_stage_samples = 4096;

/// With Greeks a row has 3 kB of scenarios, and a fault for each small page takes longer than working them
/// out.
void ask_for_large_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t large_page = std::size_t{1} << 21;
  if (std::align(large_page, large_page, memory, bytes) != nullptr)
    madvise(memory, bytes / large_page * large_page, MADV_HUGEPAGE);
}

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
  scenarios_.reserve((rows - plain) * scenarios_per_row(method));
  ask_for_large_pages(scenarios_.data(), scenarios_.capacity() * sizeof(Scenario));
  for (std::size_t row = 0; row < rows; ++row) {
    if (is_plain(row)) {
      lanes_[row] = european_lanes(contracts_[row], method.seed);
    } else {
      options_[row] = path_option(Plan(contracts_[row], method), method, scenarios_);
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

Kernel Pricer::load(Device& device) const {
  std::vector<Kernel> kernels;
  if (!lanes_.empty()) {
    const EuropeanLanes* lanes = device.upload<EuropeanLanes>(lanes_);
    kernels.push_back(method_.single_precision ? device.bind(EuropeanKernel<float>{lanes, method_.samples})
                                               : device.bind(EuropeanKernel<double>{lanes, method_.samples}));
  }
  if (!options_.empty()) {
    const PathOption* options = device.upload<PathOption>(options_);
    const Scenario* scenarios = device.upload<Scenario>(scenarios_);
    const PathTally layout = tally_layout(method_);
    kernels.push_back(
        method_.sobol
            ? bind_paths(device, PathKernel<SobolSampler>{options,
                                                          scenarios,
                                                          {device.upload<u32>(sobol_directions())},
                                                          layout,
                                                          method_.samples,
                                                          method_.twins()})
            : bind_paths(device, PathKernel<PseudoSampler>{
                                     options, scenarios, {}, layout, method_.samples, method_.twins()}));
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

std::optional<double> Pricer::closed_form(std::size_t row) const {
  closed_forms_.resize(contracts_.size(), INFINITY);
  double& value = closed_forms_[row];
  if (std::isinf(value)) {
    value = Plan(contracts_[row], method_).closed_form().value_or(NAN);
    if (std::isinf(value)) value = NAN;
  }
  return std::isnan(value) ? std::nullopt : std::optional(value);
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
