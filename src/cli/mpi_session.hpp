// MPI's start and end, for a program that leaves them to furrow.
#pragma once

#include "base/launcher.hpp"
#include "furrow/run.hpp"

namespace furrow {

/// The launcher started several tasks, but MPI did not join them. Each would do the whole job alone.
class WrongLauncher : public InputError {
 public:
  using InputError::InputError;
};

class MpiSession {
 public:
  /// An MPI that is running already, as mpi4py's, is left running. Throws WrongLauncher.
  explicit MpiSession(const Launcher& launcher);
  ~MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;

  static Communicator world();

 private:
  bool is_own_;
};

}  // namespace furrow
