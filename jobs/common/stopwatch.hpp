#pragma once

#include <chrono>

#include "furrow/launch.hpp"

namespace furrow::jobs {

/// The nanoseconds from starting `steps` on an idle device to their end, by the host's clock.
template <class Steps>
u64 nanoseconds_for(const Device& device, const Launch& launch, const Steps& steps) {
  device.wait(launch);
  const auto start = std::chrono::steady_clock::now();
  steps();
  device.wait(launch);
  const std::chrono::nanoseconds taken = std::chrono::steady_clock::now() - start;
  return greater<u64>(1, static_cast<u64>(taken.count()));
}

}  // namespace furrow::jobs
