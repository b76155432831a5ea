// While a call runs, the signals that would end a script make it save first. Python gets them afterwards.
#pragma once

#include <csignal>

#include "furrow/run.hpp"

namespace furrow::binding {

enum class Catching {
  nothing,        ///< Off the main thread, which alone gets signals in Python.
  in_script,      ///< A second Ctrl-C ends the process.
  interactively,  ///< It does not, since the session would be lost.
};

class StopSignals {
 public:
  /// A signal that is ignored stays so.
  StopSignals(Stop& stop, Catching catching);
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  /// The last one's number, or 0.
  [[nodiscard]] int received() const;

 private:
  std::vector<std::pair<int, struct sigaction>> earlier_;
};

}  // namespace furrow::binding
