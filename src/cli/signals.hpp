// The program's signal handlers. They last as long as the object, which then puts the earlier ones back.
#pragma once

#include <csignal>

#include "furrow/run.hpp"

namespace furrow {

class SignalHandlers {
 public:
  /// A write past the limit on file size then fails with an error.
  SignalHandlers();
  ~SignalHandlers();
  SignalHandlers(const SignalHandlers&) = delete;
  SignalHandlers& operator=(const SignalHandlers&) = delete;

  /// From now on INT, TERM, USR1, USR2, a closed pipe and, unless nohup ignores it, HUP request the stop. A
  /// second INT ends the process.
  const Stop& catch_stops();
  /// A job's crash then names its units. Call it after MPI has set its own handlers, which follow.
  void catch_crashes();

 private:
  void install(int signal, void (*handler)(int), int flags = 0);

  std::vector<int> installed_;
  Stop stop_;
};

/// Makes the mpirun that started this process end now. After losing a host, it would wait for that host's
/// daemon until TCP gives up, a quarter of an hour later.
void hurry_mpirun();

}  // namespace furrow
