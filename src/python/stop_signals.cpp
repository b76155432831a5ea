#include "python/stop_signals.hpp"

#include <array>

namespace furrow::binding {
namespace {

constexpr std::array<std::pair<int, const char*>, 5> signal_names = {{{SIGINT, "SIGINT"},
                                                                      {SIGTERM, "SIGTERM"},
                                                                      {SIGUSR1, "SIGUSR1"},
                                                                      {SIGUSR2, "SIGUSR2"},
                                                                      {SIGHUP, "SIGHUP"}}};

std::atomic<Stop*> running_call = nullptr;
std::atomic<int> last_signal = 0;

void take_signal(int number) {
  last_signal = number;
  Stop* stop = running_call;
  for (const auto& [signal, name] : signal_names) {
    if (signal == number && stop != nullptr) stop->request(name);
  }
}

}  // namespace

StopSignals::StopSignals(Stop& stop, Catching catching) {
  if (catching == Catching::nothing || running_call != nullptr) return;
  running_call = &stop;
  last_signal = 0;
  for (const auto& [signal, name] : signal_names) {
    struct sigaction earlier {};
    sigaction(signal, nullptr, &earlier);
    if (earlier.sa_handler == SIG_IGN) continue;
    struct sigaction action {};
    action.sa_handler = take_signal;
    const bool once = signal == SIGINT && catching == Catching::in_script;
    action.sa_flags = static_cast<int>(once ? SA_RESTART | SA_RESETHAND : SA_RESTART);
    sigaction(signal, &action, nullptr);
    earlier_.emplace_back(signal, earlier);
  }
  if (earlier_.empty()) running_call = nullptr;
}

StopSignals::~StopSignals() {
  for (const auto& [signal, action] : earlier_) sigaction(signal, &action, nullptr);
  if (!earlier_.empty()) running_call = nullptr;
}

int StopSignals::received() const { return earlier_.empty() ? 0 : last_signal.load(); }

}  // namespace furrow::binding
