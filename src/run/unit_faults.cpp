#include "run/unit_faults.hpp"

#include <spdlog/fmt/fmt.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <mutex>
#include <tuple>

#include "cluster/launcher.hpp"

namespace furrow {
namespace {

thread_local Range units_in_hand{};
std::string host;
std::array<struct sigaction, NSIG> earlier_actions;

/// Allocates nothing. The signal then takes its usual course, for debuggers and core files.
void name_crash(int signal) {
  if (units_in_hand.size() != 0) {
    std::array<char, 512> line{};
    const char* end = fmt::format_to_n(line.data(), line.size(),
                                       "furrow: error: {}: units {} to {}: crashed with signal {}\n", host,
                                       units_in_hand.begin, units_in_hand.end - 1, signal)
                          .out;
    std::ignore = write(STDERR_FILENO, line.data(), static_cast<std::size_t>(end - line.data()));
  }
  sigaction(signal, &earlier_actions[static_cast<std::size_t>(signal)], nullptr);
  raise(signal);
}

void catch_crashes() {
  host = host_name();
  struct sigaction action {};
  action.sa_handler = name_crash;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT})
    sigaction(signal, &action, &earlier_actions[static_cast<std::size_t>(signal)]);
}

}  // namespace

void naming_units(Range units, const std::function<void()>& work) {
  static std::once_flag once;
  std::call_once(once, catch_crashes);
  const auto fault = [&](std::string_view cause) {
    units_in_hand = {};
    return std::runtime_error(fmt::format("units {} to {}: {}", units.begin, units.end - 1, cause));
  };
  units_in_hand = units;
  try {
    work();
  } catch (const std::exception& error) {
    throw fault(error.what());
  } catch (...) {
    throw fault("the job threw something that is no std::exception");
  }
  units_in_hand = {};
}

}  // namespace furrow
