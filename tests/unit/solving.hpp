// Takes a solver's cases through their stages on this thread, with no runner.
#pragma once

#include "price/solver.hpp"

namespace furrow::jobs::price {

class HostDevice final : public Device {
 public:
  [[nodiscard]] bool is_gpu() const override { return false; }
  [[nodiscard]] DeviceFacts describe() const override { return {}; }
  void wait(const Launch& /*launch*/) const override {}

 private:
  const void* upload_bytes(std::span<const std::byte> bytes) override { return bytes.data(); }
  void* allocate_bytes(u64 size) override { return memory_.emplace_back(size / sizeof(Line) + 1).data(); }

  struct alignas(64) Line {
    Array<std::byte, 64> bytes;
  };
  std::vector<std::vector<Line>> memory_;
};

struct Solved {
  Estimate estimate;
  Greeks greeks;
  double steps;
};

inline Solved solve(MakeSolver* make, const Method& method, const Contract& contract, const Pass& pass = {}) {
  const Case own{std::make_shared<const Contract>(contract), pass};
  const std::unique_ptr<Solver> solver = make(method, 1, [&](u32 /*place*/) -> const Case& { return own; });
  const Seat seat{0, solver->kernel(0) & Seat::european};
  HostDevice device;
  Kernels kernels;
  solver->load(device, &seat, kernels);

  std::vector<u64> tally(solver->words(0));
  std::vector<double> parameters(solver->parameters());
  const bool is_staged = method.target_error || solver->has_own_stages();
  for (u64 done = 0; done < solver->units(0);) {
    const u64 end =
        lesser(solver->units(0), is_staged ? solver->stage_end(0, own, tally.data(), done) : ~u64{0});
    if (end <= done) break;
    if (done > 0) {
      const StageParameters given = solver->stage_parameters(0, tally.data(), end);
      std::ranges::copy(given.values, parameters.begin() + static_cast<i64>(given.first));
    }
    Launch launch{};
    launch.parameters = parameters.data();
    kernels.at(seat.kernel)(launch.over({0, done}, end - done, tally.data()));
    done = end;
  }
  return {solver->estimate(0, own, tally.data()).value(),
          method.greeks ? solver->greeks(0, own, tally.data()) : Greeks{}, solver->steps(0, tally.data())};
}

}  // namespace furrow::jobs::price
