#include "cli/mpi_session.hpp"

#include <spdlog/fmt/fmt.h>

#include "base/host.hpp"
#include "cluster/mpi.hpp"
#include "furrow/mpi.hpp"

namespace furrow {
namespace {

/// Ranks of one host need shared memory alone, and Open MPI's search for networks takes as long as a small
/// job.
void skip_network_search() {
  const std::optional<std::string> ranks = environment("OMPI_COMM_WORLD_SIZE");
  if (!ranks || ranks != environment("OMPI_COMM_WORLD_LOCAL_SIZE") || environment("OMPI_MCA_pml") ||
      environment("OMPI_MCA_btl"))
    return;
  setenv("OMPI_MCA_pml", "ob1", 0);         // NOLINT(concurrency-mt-unsafe): no other thread has started.
  setenv("OMPI_MCA_btl", "self,vader", 0);  // NOLINT(concurrency-mt-unsafe)
}

}  // namespace

MpiSession::MpiSession(const Launcher& launcher) {
  int has_started = 0;
  MPI_Initialized(&has_started);
  is_own_ = has_started == 0;
  if (is_own_) {
    skip_network_search();
    // Calls are serialised, but at that level Open MPI up to 4.1.6 and 5.0.3 tells UCX of one thread only.
    int threading = 0;
    mpi::call("MPI_Init_thread", MPI_Init_thread, nullptr, nullptr, MPI_THREAD_MULTIPLE, &threading);
  }
  int size = 0;
  mpi::call("MPI_Comm_size", MPI_Comm_size, MPI_COMM_WORLD, &size);
  if (launcher.tasks == 0 || launcher.tasks == size) return;
  if (is_own_) MPI_Finalize();
  throw WrongLauncher(
      fmt::format("the launcher started {} tasks, but MPI joined {}; use the mpirun that furrow was built "
                  "with, or srun --mpi=pmix",
                  launcher.tasks, size));
}

MpiSession::~MpiSession() {
  if (is_own_) MPI_Finalize();
}

Communicator MpiSession::world() { return borrow(MPI_COMM_WORLD); }

}  // namespace furrow
