// For a program that has an MPI of its own.
#pragma once

#include <mpi.h>

#include "furrow/run.hpp"

namespace furrow {

/// For Request::communicator. furrow works on a duplicate, so its messages never meet the caller's. It
/// watches for silent ranks only if MPI was started with MPI_THREAD_MULTIPLE.
inline Communicator borrow(MPI_Comm communicator) { return {MPI_Comm_c2f(communicator)}; }

}  // namespace furrow
