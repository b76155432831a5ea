#include "device/unit_faults.hpp"

#include <spdlog/fmt/fmt.h>

namespace furrow {
namespace {

thread_local Range in_hand{};

}  // namespace

Range units_in_hand() { return in_hand; }

void naming_units(Range units, const std::function<void()>& work) {
  const auto fault = [&](std::string_view cause) {
    in_hand = {};
    return std::runtime_error(fmt::format("units {} to {}: {}", units.begin, units.end - 1, cause));
  };
  in_hand = units;
  try {
    work();
  } catch (const std::exception& error) {
    throw fault(error.what());
  } catch (...) {
    throw fault("the job threw something that is no std::exception");
  }
  in_hand = {};
}

}  // namespace furrow
