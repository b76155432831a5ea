// For each __global__ function of the built-in jobs, a host function with the same parameters.
#include <typeinfo>
#include <utility>
#include <vector>

#include "../support/chain/kernel.hpp"
#include "pi/batches.hpp"
#include "price/assets/exercise_kernels.hpp"
#include "price/assets/kernels.hpp"
#include "price/assets/note_kernel.hpp"
#include "price/dated/book.hpp"
#include "price/european_kernel.hpp"
#include "price/grid/kernel.hpp"
#include "price/implicit/kernel.hpp"
#include "rngtest/order.hpp"
#include "rngtest/own_values.hpp"
#include "slime/farm_kernel.hpp"
#include "slime/pair_kernel.hpp"
#include "slime/place_kernel.hpp"
#include "slime/rank_kernel.hpp"
#include "slime/scan_kernel.hpp"
#include "slime/solve_kernel.hpp"
#include "stand_in.hpp"
#include "stream/kernels.hpp"

namespace stand_in {
namespace {

using namespace furrow;
using namespace furrow::jobs;

/// Only binds bodies, and so gives the kernel that a CPU thread runs.
class Cpu final : public Device {
  [[nodiscard]] bool is_gpu() const override { return false; }
  [[nodiscard]] DeviceFacts describe() const override { return {}; }
  void wait(const Launch& /*launch*/) const override {}
  const void* upload_bytes(std::span<const std::byte> /*bytes*/) override { return nullptr; }
  void* allocate_bytes(u64 /*size*/) override { return nullptr; }
};

/// The path kernels take long to compile, so they are borrowed from the price job.
template <class Model, bool Bridged, class Sampler, bool Greeks>
void paths(price::PathKernel<Model, Bridged, Sampler, Greeks> body, Launch launch) {
  price::bind_paths<Model>(Cpu(), body.book, Bridged)(launch);
}

template <class Model, bool Bridged, bool Greeks>
void dated_paths(price::DatedKernel<Model, Bridged, Greeks> body, Launch launch) {
  price::bind_paths<Model>(Cpu(), body.book, Bridged)(launch);
}

void grids(price::grid::GridKernel body, Launch launch) { price::grid::bind_grid(Cpu(), body)(launch); }

void implicit_grids(price::implicit::GridKernel body, Launch launch) { bind_kernel(Cpu(), body)(launch); }

template <class Body>
void units(Body body, Launch launch) {
  detail::run_units(body, launch);
}

template <class Step>
void steps(Step step, u64 count) {
  for (u64 index = 0; index < count; ++index) step(index);
}

template <class Sorter>
void cells(Sorter sorter, u32 count, SharedTally tally) {
  for (u32 item = 0; item < count; ++item) {
    if (const u32 cell = sorter(item); cell != no_cell) tally.add(cell, 1);
  }
}

template <class Term>
void sum(Term term, u64 count, double* total) {
  for (u64 index = 0; index < count; ++index) *total += term(index);
}

template <class Argument>
Argument as_device_sees(const char* kernel, Argument argument) {
#if __has_builtin(__builtin_clear_padding)
  __builtin_clear_padding(&argument);
#endif
  translate_pointers(kernel, std::as_writable_bytes(std::span(&argument, 1)));
  return argument;
}

/// A GPU reads neither of the launch's host pointers. The cutoff holds seeds, which may look like addresses.
Launch as_device_sees(const char* kernel, Launch launch) {
  launch.stream = nullptr;
  launch.host_pieces = launch.device_pieces;
  const Record cutoff = std::exchange(launch.records.cutoff, {});
  launch = as_device_sees<Launch>(kernel, launch);
  launch.records.cutoff = cutoff;
  return launch;
}

template <auto Function, class... Parameters>
HostKernel describe(void (* /*function*/)(Parameters...)) {
  const std::string type = demangled(typeid(void(Parameters...)).name());
  return {type.substr(type.find('(')), [](const char* name, void** arguments) {
            [&]<std::size_t... Index>(std::index_sequence<Index...>) {
              Function(as_device_sees(name, *static_cast<const Parameters*>(arguments[Index]))...);
            }
            (std::index_sequence_for<Parameters...>());
          }};
}

template <auto... Functions>
void add(std::vector<HostKernel>& kernels) {
  (kernels.push_back(describe<Functions>(Functions)), ...);
}

template <class Real>
void add_stream(std::vector<HostKernel>& kernels) {
  using namespace stream;
  add<steps<Fill<Real>>, steps<Apply<Real, Function::copy>>, steps<Apply<Real, Function::mul>>,
      steps<Apply<Real, Function::add>>, steps<Apply<Real, Function::triad>>,
      steps<Apply<Real, Function::nstream>>, sum<Product<Real>>, sum<Wrong<Real>>>(kernels);
}

template <int Count>
void add_europeans(std::vector<HostKernel>& kernels) {
  using namespace price;
  add<units<EuropeanKernel<double, Count, 1>>, units<EuropeanKernel<double, Count, 2>>,
      units<SobolEuropeanKernel<Count, 1>>, units<SobolEuropeanKernel<Count, 2>>>(kernels);
}

template <class Model, bool Bridged = false>
void add_paths(std::vector<HostKernel>& kernels) {
  using namespace price;
  add<paths<Model, Bridged, PseudoSampler, false>, paths<Model, Bridged, PseudoSampler, true>,
      paths<Model, Bridged, SobolSampler, false>, paths<Model, Bridged, SobolSampler, true>>(kernels);
  if constexpr (!Bridged) add_paths<Model, true>(kernels);
}

template <class... Model>
void add_dated_paths(std::vector<HostKernel>& kernels) {
  add<dated_paths<Model, false, false>..., dated_paths<Model, false, true>...,
      dated_paths<Model, true, false>..., dated_paths<Model, true, true>...>(kernels);
}

template <class Body>
void on_assets(Body body, Launch launch) {
  price::multi::run_batched(body, launch);
}

void add_assets(std::vector<HostKernel>& kernels) {
  using namespace price::multi;
  add<on_assets<NoteKernel<SteadyPaths, false>>, on_assets<NoteKernel<SteadyPaths, true>>,
      on_assets<NoteKernel<SteppedPaths, false>>, on_assets<NoteKernel<SteppedPaths, true>>,
      on_assets<FitKernel>, on_assets<DualKernel>, on_assets<HoldKernel<false>>, on_assets<HoldKernel<true>>>(
      kernels);
}

void add_price(std::vector<HostKernel>& kernels) {
  using namespace price;
  add<units<EuropeanKernel<double, 1, 1>>, units<EuropeanKernel<float, 1, 1>>>(kernels);
  add_europeans<controlled_series>(kernels);
  add_europeans<all_series>(kernels);
  add<grids>(kernels);
  add_paths<BlackScholes>(kernels);
  add_paths<Heston>(kernels);
  add_paths<Merton>(kernels);
  add<implicit_grids>(kernels);
  add_dated_paths<BlackScholes, Heston, Merton, LocalVol>(kernels);
  add_assets(kernels);
}

void add_rngtest(std::vector<HostKernel>& kernels) {
  using namespace rngtest;
  add<steps<MakeWords>, steps<MakeReals<float>>, steps<MakeReals<double>>, steps<KeepPairs>,
      steps<SpaceBirthdays>, steps<TakeProbes>, cells<SortValues>, cells<SortBytes>, cells<SortPairs>,
      cells<SortTriples>, cells<SortGaps>, cells<SortLags>, cells<SortSpacings>, cells<SortRepeats>>(kernels);
}

}  // namespace

std::span<const HostKernel> host_kernels() {
  static const std::vector<HostKernel> all = [] {
    std::vector<HostKernel> kernels;
    add<steps<AddToWord>, steps<stream::Clear>>(kernels);
    add<units<PiKernel>, steps<ScorePoints>, cells<SortPoints>, cells<SortScores>>(kernels);
    add_price(kernels);
    add<units<slime::ScanKernel>, units<slime::SolveKernel>, units<slime::PlaceKernel>,
        units<slime::FarmKernel>, units<slime::RankKernel>, units<slime::PairKernel>>(kernels);
    add_rngtest(kernels);
    add_stream<float>(kernels);
    add_stream<double>(kernels);
    add<units<chain::WeightedSums>>(kernels);
    return kernels;
  }();
  return all;
}

}  // namespace stand_in
