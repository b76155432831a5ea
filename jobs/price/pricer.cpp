#include "price/pricer.hpp"

#include <algorithm>
#include <bit>

#include "furrow/memory.hpp"
#include "furrow/parallel.hpp"
#include "price/engine/path_kernel.hpp"

namespace furrow::jobs::price {
namespace {

constexpr u64 most_tally_words = u64{1} << 30;
/// Enough for an error bar to be trusted.
constexpr u64 first_stage_samples = 4096;
/// From here on, a stage's samples take longer than a round's end, so it pays to overshoot less.
constexpr u64 long_stage_samples = 1 << 18;
constexpr u64 rows_in_a_block = 512;

u32 kernel_of(const PathRow& row) {
  return kernel_number(row.model.place(),
                       row.payoff.visit([](const auto& payoff) { return payoff.is_bridged; }));
}

}  // namespace

double pricing_bytes(u64 rows, const Method& method) {
  return static_cast<double>(rows *
                             (sizeof(Seat) + sizeof(EuropeanRow) + method.layout().words() * sizeof(u64)));
}

Pricer::Pricer(const Method& method, std::vector<Contract> contracts)
    : method_(method), contracts_(std::move(contracts)), closed_forms_(contracts_.size(), INFINITY) {
  const auto check_size = [this] {
    if (contracts_.size() * tally_words() <= most_tally_words) return;
    throw InputError("with these options a book may have " +
                     std::to_string(most_tally_words / tally_words()) + " rows; split it");
  };
  check_size();
  seat_rows();
  plan_rows();
  check_size();
}

void Pricer::seat_rows() {
  seats_.resize(contracts_.size());
  for_each_block(contracts_.size(), [this](u64 begin, u64 end) {
    for (u64 row = begin; row < end; ++row)
      seats_[row].kernel = is_plain_european(contracts_[row]) ? Seat::european : 0;
  });
  u32 europeans = 0;
  u32 others = 0;
  for (Seat& seat : seats_)
    seat.place = (seat.kernel == Seat::european ? europeans++ : others++) & Seat::last_place;
  require_memory(pricing_bytes(seats_.size(), method_) +
                     static_cast<double>(others * (sizeof(PathRow) + sizeof(PathNotes) + 2 * sizeof(Span))),
                 "pricing " + std::to_string(seats_.size()) + " rows with these options");
  europeans_.resize(europeans);
  path_rows_.resize(others);
  path_notes_.resize(others);
}

void Pricer::plan_rows() {
  std::vector<std::vector<Span>> block_spans(blocks_for(seats_.size(), rows_in_a_block));
  for_each_block(
      seats_.size(),
      [&](u64 begin, u64 end) {
        for (u64 row = begin; row < end; ++row) {
          Seat& seat = seats_[row];
          if (seat.kernel == Seat::european) {
            europeans_[seat.place] = european_row(contracts_[row], method_);
          } else {
            plan_row(contracts_[row], method_, path_rows_[seat.place], path_notes_[seat.place],
                     block_spans[begin / rows_in_a_block]);
            seat.kernel = kernel_of(path_rows_[seat.place]) & Seat::european;
          }
        }
      },
      rows_in_a_block);

  std::size_t spans = 0;
  for (const std::vector<Span>& block : block_spans) spans += block.size();
  spans_.reserve(spans);
  for (const std::vector<Span>& block : block_spans) spans_.insert(spans_.end(), block.begin(), block.end());
  u32 first_span = 0;
  for (PathRow& row : path_rows_) {
    row.first_span = std::exchange(first_span, first_span + row.spans);
    kernels_in_use_ |= 1U << kernel_of(row);
    has_checks_ = has_checks_ || row.check != Grid::price;
  }
}

u64 Pricer::unit_samples(std::size_t row) const {
  return is_european(row) ? EuropeanBook::unit_samples : path_row(row)->units.first_samples;
}

Shape Pricer::shape() const {
  Shape shape{
      .group_units = std::vector<u64>(seats_.size()),
      .tally_words = static_cast<int>(tally_words()),
      .item_name = "paths",
      .items = static_cast<double>(contracts_.size()) * static_cast<double>(method_.paths()),
      .staged = method_.target_error.has_value(),
      // The engine's unit takes a warp, and its registers leave room for a quarter of a GPU's threads.
      .gpu_threads_per_unit = path_rows_.empty() ? 1U : 4 * 32U,
      .same_on_all_devices = !method_.single_precision || !method_.is_plain() || europeans_.empty()};
  for (std::size_t row = 0; row < seats_.size(); ++row) {
    shape.group_units[row] = is_european(row)
                                 ? blocks_for(method_.samples, unit_samples(row)) * method_.replicates()
                                 : path_row(row)->units.count_for(method_.all_samples());
  }
  return shape;
}

Kernel Pricer::load(Device& device) const {
  std::vector<Kernel> kernels;
  const Seat* seats = device.upload<Seat>(seats_);
  if (!path_rows_.empty()) {
    const PathBook book{seats,
                        device.upload<PathRow>(path_rows_),
                        device.upload<Span>(spans_),
                        method_.sobol ? upload_sobol_tables(device) : SobolTables{},
                        method_.layout(),
                        method_.all_samples(),
                        method_.twins()};
    for (u32 left = kernels_in_use_; left != 0; left &= left - 1) {
      const u32 number = lowest_bit(left);
      kernels.push_back(AnyModel::blank(number / 2).visit([&]<class Model>(const Model& /*model*/) {
        return bind_paths<Model>(device, book, number % 2 != 0);
      }));
    }
  }
  if (!europeans_.empty())
    kernels.push_back(
        bind_europeans(device, method_, {seats, device.upload<EuropeanRow>(europeans_), method_.samples}));
  return [kernels](const Launch& launch) {
    for (const Kernel& kernel : kernels) kernel(launch);
  };
}

Reading Pricer::reading(std::size_t row) const {
  if (is_european(row)) return european_reading(contracts_[row], method_);
  return reading_of(contracts_[row], method_, path_rows_[seats_[row].place], path_notes_[seats_[row].place]);
}

std::optional<Estimate> Pricer::estimate(std::size_t row, const u64* tally) const {
  if (!supports_estimate(method_, tally)) return std::nullopt;
  return estimate_of(contracts_[row], method_, reading(row), tally);
}

std::vector<Measured> Pricer::greeks(std::size_t row, const u64* tally) const {
  if (!method_.greeks) return {};
  return greeks_of(contracts_[row], method_, reading(row), tally);
}

std::optional<double> Pricer::closed_form(std::size_t row) const {
  double& value = closed_forms_[row];
  if (std::isinf(value)) {
    const Contract& contract = contracts_[row];
    value =
        contract.product
            .visit([&](const auto& product) { return product.closed_form(contract, market_of(contract)); })
            .value_or(NAN);
    if (std::isinf(value)) value = NAN;
  }
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

double Pricer::steps(std::size_t row, const u64* tally) const {
  const u64 paths = tally[TallyLayout::paths];
  if (is_european(row)) return static_cast<double>(paths);
  const PathRow& own = path_rows_[seats_[row].place];
  return method_.twins() *
         steps_taken(own, std::span(spans_).subspan(own.first_span, own.spans), paths / method_.twins());
}

bool Pricer::meets_target(const Estimate& estimate) const {
  return !method_.target_error || (estimate.price.std_error <= *method_.target_error && !estimate.few_paid);
}

/// The stages' ends are fixed, and the target says only at which to stop. So a run with a tighter target
/// passes through all the same ones. They double, and later grow by quarters. Sobol points are even only in
/// powers of two.
u64 Pricer::stage_end(std::size_t row, const u64* tally, u64 done) const {
  if (done == 0)
    return greater<u64>(first_stage_samples / unit_samples(row), is_european(row) ? method_.replicates() : 1);
  if (const std::optional<Estimate> so_far = estimate(row, tally); so_far && meets_target(*so_far))
    return done;
  if (method_.sobol || done * unit_samples(row) < long_stage_samples) return 2 * done;
  return done + greater<u64>(std::bit_floor(done) / 4, 1);
}

}  // namespace furrow::jobs::price
