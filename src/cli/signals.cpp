#include "cli/signals.hpp"

#include <spdlog/fmt/fmt.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <thread>

#include "base/host.hpp"
#include "device/unit_faults.hpp"

namespace furrow {
namespace {

constexpr std::array<std::pair<int, const char*>, 6> stop_signals = {{{SIGINT, "SIGINT"},
                                                                      {SIGTERM, "SIGTERM"},
                                                                      {SIGUSR1, "SIGUSR1"},
                                                                      {SIGUSR2, "SIGUSR2"},
                                                                      {SIGHUP, "SIGHUP"},
                                                                      {SIGPIPE, "a closed pipe"}}};

std::array<struct sigaction, NSIG> earlier_actions;
Stop* stop_to_request = nullptr;
std::string crashing_host;

void put_back(int signal) { sigaction(signal, &earlier_actions[static_cast<std::size_t>(signal)], nullptr); }

void request_stop(int received) {
  for (const auto& [signal, name] : stop_signals) {
    if (signal == received) stop_to_request->request(name);
  }
}

/// Allocates nothing. The signal then takes its usual course, for debuggers and core files.
void name_crash(int signal) {
  if (const Range units = units_in_hand(); units.size() != 0) {
    std::array<char, 512> line{};
    const char* end = fmt::format_to_n(line.data(), line.size(),
                                       "furrow: error: {}: units {} to {}: crashed with signal {}\n",
                                       crashing_host, units.begin, units.end - 1, signal)
                          .out;
    std::ignore = write(STDERR_FILENO, line.data(), static_cast<std::size_t>(end - line.data()));
  }
  put_back(signal);
  raise(signal);
}

}  // namespace

SignalHandlers::SignalHandlers() { install(SIGXFSZ, SIG_IGN); }

SignalHandlers::~SignalHandlers() { std::ranges::for_each(installed_, put_back); }

void SignalHandlers::install(int signal, void (*handler)(int), int flags) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(signal, &action, &earlier_actions[static_cast<std::size_t>(signal)]);
  installed_.push_back(signal);
}

const Stop& SignalHandlers::catch_stops() {
  stop_to_request = &stop_;
  for (const auto& [signal, name] : stop_signals) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) continue;
    install(signal, request_stop,
            static_cast<int>(signal == SIGINT ? SA_RESTART | SA_RESETHAND : SA_RESTART));
  }
  return stop_;
}

void SignalHandlers::catch_crashes() {
  crashing_host = host_name();
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) install(signal, name_crash);
}

void hurry_mpirun() {
  const pid_t parent = getppid();
  std::error_code ignored;
  const std::string program =
      std::filesystem::read_symlink(fmt::format("/proc/{}/exe", parent), ignored).filename();
  if (program != "orterun" && program != "prte") return;
  // As with Ctrl-C: the first starts an orderly end, and the second cuts it short.
  for (int signals = 0; signals < 2; ++signals) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    kill(parent, SIGTERM);
  }
}

}  // namespace furrow
