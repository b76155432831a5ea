#include "python/world.hpp"

#include <dlfcn.h>
#include <spdlog/fmt/fmt.h>

#include <climits>

#include "base/clock.hpp"
#include "cli/mpi_session.hpp"
#include "cluster/mpi.hpp"

namespace furrow::binding {
namespace {

/// How long a rank that has failed waits for the others to fail alike, and to say so.
constexpr double failure_patience = 5;
constexpr int nobody = INT_MAX;

struct World {
  std::optional<MpiSession> session{};
  /// Each call and each rank's end begins with a meeting here, in which a rank that is ending says so.
  MPI_Comm meetings = MPI_COMM_NULL;
  int first_gone = nobody;
};

/// Never destroyed: a script that has not left in order must not wait for the others in MPI_Finalize.
World& world() {
  static auto* const only = new World();
  return *only;
}

bool mpi_is_running() {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_started != 0 && has_ended == 0;
}

int size_of_world() {
  int size = 1;
  if (mpi_is_running()) mpi::call("MPI_Comm_size", MPI_Comm_size, MPI_COMM_WORLD, &size);
  return size;
}

void hold_meeting(bool is_ending, const std::function<void()>& while_waiting) {
  World& all = world();
  all.first_gone = is_ending ? rank_in_world() : nobody;
  MPI_Request request = MPI_REQUEST_NULL;
  mpi::call("MPI_Iallreduce", MPI_Iallreduce, MPI_IN_PLACE, &all.first_gone, 1, MPI_INT, MPI_MIN,
            all.meetings, &request);
  mpi::wait(request, "MPI_Iallreduce", 0, while_waiting);
}

}  // namespace

void make_mpi_global() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<const void*>(&PMPI_Init_thread), &library) != 0)
    dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

std::optional<Communicator> meet_world() {
  World& all = world();
  if (const std::optional<Launcher> launcher = find_launcher()) {
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    if (has_ended != 0) throw InputError("MPI has been finalised, so the ranks can make no more calls");
    make_mpi_global();
    if (!all.session) all.session.emplace(*launcher);
  }
  if (size_of_world() == 1) return std::nullopt;

  if (all.meetings == MPI_COMM_NULL) {
    MPI_Request request = MPI_REQUEST_NULL;
    mpi::call("MPI_Comm_idup", MPI_Comm_idup, MPI_COMM_WORLD, &all.meetings, &request);
    mpi::wait(request, "MPI_Comm_idup", 0, [] {});
  }
  if (all.first_gone == nobody) hold_meeting(false, [] {});
  if (all.first_gone != nobody) {
    throw ClusterError(fmt::format(
        "rank {} has ended without making this call; every rank must make the same calls of furrow",
        all.first_gone));
  }
  return MpiSession::world();
}

void meet_ranks(Communicator ranks) {
  if (!mpi_is_running()) throw InputError("the communicator is not of the MPI that furrow was built with");
  MPI_Request request = MPI_REQUEST_NULL;
  mpi::call("MPI_Ibarrier", MPI_Ibarrier, MPI_Comm_f2c(static_cast<MPI_Fint>(ranks.handle)), &request);
  mpi::wait(request, "MPI_Ibarrier", 0, [] {});
}

void leave_world(bool has_failed) {
  World& all = world();
  if (size_of_world() > 1) {
    const Clock::time_point start = Clock::now();
    if (all.meetings == MPI_COMM_NULL && has_failed) MPI_Abort(MPI_COMM_WORLD, 1);
    if (all.meetings != MPI_COMM_NULL && all.first_gone == nobody) {
      hold_meeting(true, [&] {
        if (has_failed && seconds_since(start) > failure_patience) MPI_Abort(MPI_COMM_WORLD, 1);
      });
    }
  }
  if (mpi_is_running()) all.session.reset();
}

int rank_in_world() {
  int rank = find_launcher().value_or(Launcher{}).task;
  if (mpi_is_running()) mpi::call("MPI_Comm_rank", MPI_Comm_rank, MPI_COMM_WORLD, &rank);
  return rank;
}

}  // namespace furrow::binding
