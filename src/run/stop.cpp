#include "run/stop.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <limits>

#include "cluster/launcher.hpp"

namespace furrow {
namespace {

constexpr std::array stop_signals = {SIGINT, SIGTERM, SIGUSR1, SIGUSR2};

std::atomic<int> received_signal = 0;

void handle_stop_signals(void (*handler)(int)) {
  for (const int signal : stop_signals) {
    struct sigaction action {};
    action.sa_handler = handler;
    action.sa_flags = static_cast<int>(signal == SIGINT ? SA_RESTART | SA_RESETHAND : SA_RESTART);
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

void catch_stop_signals() {
  handle_stop_signals([](int signal) { received_signal = signal; });
}

void release_stop_signals() { handle_stop_signals(SIG_DFL); }

int stop_signal() { return received_signal; }

std::string signal_name(int signal) {
  if (signal == SIGINT) return "SIGINT";
  if (signal == SIGTERM) return "SIGTERM";
  return signal == SIGUSR1 ? "SIGUSR1" : "SIGUSR2";
}

Deadline::Deadline(Clock::time_point start, std::optional<double> time_limit)
    : start_(start), seconds_(time_limit.value_or(std::numeric_limits<double>::infinity())) {
  const std::optional<double> allocation = slurm_seconds_left();
  if (!allocation) return;
  // Time to write the results and for the batch script to requeue, but never most of a short allocation.
  const double margin = std::min(60.0, *allocation / 4);
  const double seconds = seconds_since(start) + *allocation - margin;
  if (seconds < seconds_) {
    seconds_ = seconds;
    reason_ = "Slurm's time limit";
  }
}

}  // namespace furrow
