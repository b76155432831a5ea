#include "run/stop.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <ctime>
#include <limits>

#include "cluster/launcher.hpp"

namespace furrow {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

constexpr std::array<std::pair<int, const char*>, 6> stop_signals = {{{SIGINT, "SIGINT"},
                                                                      {SIGTERM, "SIGTERM"},
                                                                      {SIGUSR1, "SIGUSR1"},
                                                                      {SIGUSR2, "SIGUSR2"},
                                                                      {SIGHUP, "SIGHUP"},
                                                                      {SIGPIPE, "a closed pipe"}}};

std::atomic<int> received_signal = 0;

double seconds_until(double end) { return end - static_cast<double>(std::time(nullptr)); }

}  // namespace

void catch_stop_signals() {
  for (const auto& [signal, name] : stop_signals) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) continue;
    action.sa_handler = [](int received) { received_signal = received; };
    action.sa_flags = static_cast<int>(signal == SIGINT ? SA_RESTART | SA_RESETHAND : SA_RESTART);
    sigaction(signal, &action, nullptr);
  }
}

int stop_signal() { return received_signal; }

std::string signal_name(int signal) {
  return std::find_if(stop_signals.begin(), stop_signals.end(),
                      [&](const auto& known) { return known.first == signal; })
      ->second;
}

Deadline::Deadline(Clock::time_point start, std::optional<double> time_limit)
    : start_(start), limit_(time_limit.value_or(infinity)), slurm_limit_(infinity) {
  std::optional<double> end = slurm_end_at_launch();
  // A job that is still running after its end has been given more time.
  if (!end || seconds_until(*end) <= 0) end = ask_slurm_for_end();
  if (end) stop_before(*end);
}

void Deadline::stop_before(double slurm_end) {
  // Time to write the results and for the batch script to requeue, but never most of a short allocation.
  const double left = seconds_until(slurm_end);
  slurm_limit_ = seconds_since(start_) + left - std::min(60.0, left / 4);
  slurm_end_ = slurm_end;
}

double Deadline::seconds_left() {
  // Limits are raised by whole minutes, and two answers for one limit differ by a few seconds.
  constexpr double least_rise = 30;
  if (seconds_since(start_) >= slurm_limit_) {
    if (const std::optional<double> end = ask_slurm_for_end(); end > slurm_end_ + least_rise)
      stop_before(*end);
  }
  return std::min(limit_, slurm_limit_) - seconds_since(start_);
}

}  // namespace furrow
