// The ranks that a launcher has started on a script. Between calls each does as it likes, and may even end.
#pragma once

#include "furrow/run.hpp"

namespace furrow::binding {

/// Open MPI's plugins look for their symbols among the process's, where Python does not put a module's.
void make_mpi_global();

/// Starts MPI if there is a launcher and nobody has, and waits for all ranks. Nothing if this process is
/// alone. Throws ClusterError if a rank has ended.
std::optional<Communicator> meet_world();

/// Waits for all the ranks of a caller's communicator.
void meet_ranks(Communicator ranks);

/// At the script's end: tells any rank that makes another call, and ends MPI if furrow started it. If the
/// script `has_failed`, ranks that wait for this one elsewhere are ended too.
void leave_world(bool has_failed);

/// It starts no MPI.
int rank_in_world();

}  // namespace furrow::binding
