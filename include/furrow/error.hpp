#pragma once

#include <stdexcept>

namespace furrow {

/// The user's flags or files are at fault: exit code 2. Any other exception is a failure: exit code 1.
/// The message says what was wrong, where, and what to do.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A rank has gone silent, or MPI or NCCL has failed. The other ranks may never hear of it, and MPI cannot
/// go on: end the program with MPI_Abort. The run resumes from its last save.
class ClusterError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace furrow
