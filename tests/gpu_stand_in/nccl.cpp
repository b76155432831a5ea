// NCCL between the ranks of mpirun, which MPI carries.
#include <dlfcn.h>
#include <nccl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <optional>
#include <vector>

#include "cluster/mpi.hpp"
#include "stand_in.hpp"

struct ncclComm {
  int device;
  MPI_Comm ranks = MPI_COMM_NULL;  ///< Null for a lone rank, which has not started MPI.
  int polls_to_connect = 0;
  ncclResult_t state = ncclSuccess;
  const char* error = "";
  int sums = 0;
  void* buffer = nullptr;  ///< A real one holds device memory too, so one that is left behind shows.
};

namespace {

/// Starts a non-blocking call, whose last argument is its request, and waits for it.
template <class Function, class... Arguments>
void complete(const char* name, Function function, Arguments... arguments) {
  MPI_Request request = MPI_REQUEST_NULL;
  furrow::mpi::call(name, function, arguments..., &request);
  furrow::mpi::wait(request, name, 0, [] {});
}

using namespace stand_in;
namespace mpi = furrow::mpi;

constexpr long long nanoseconds_per_second = 1'000'000'000;

struct Member {
  int device;
  std::size_t host;
  ncclUniqueId id;
};

struct Haste {
  long long since;
  long long factor;
};

thread_local std::optional<Haste> haste;

long long nanoseconds_in(const timespec& time) { return time.tv_sec * nanoseconds_per_second + time.tv_nsec; }

void join(ncclComm& communicator, int size, const ncclUniqueId& id) {
  complete("MPI_Comm_idup", MPI_Comm_idup, MPI_COMM_WORLD, &communicator.ranks);
  const Member own{communicator.device, std::hash<std::string>()(setting("NCCL_HOSTID")), id};
  std::vector<Member> members(static_cast<std::size_t>(size));
  complete("MPI_Iallgather", MPI_Iallgather, &own, int{sizeof own}, MPI_BYTE, members.data(), int{sizeof own},
           MPI_BYTE, communicator.ranks);
  for (auto member = members.begin(); member != members.end(); ++member) {
    if (std::memcmp(&member->id, &id, sizeof id) != 0) fail("ncclCommInitRankConfig: the ranks' ids differ");
    if (std::any_of(members.begin(), member, [&](const Member& other) {
          return other.device == member->device && other.host == member->host;
        })) {
      communicator.state = ncclInvalidUsage;
      communicator.error = "two ranks are on one GPU";
    }
  }
}

/// The stall outlasts its file by a few polls, so that a process that was suspended wakes inside the sum.
void stall_while_file_exists(cudaStream_t stream, const std::string& path) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  haste = {nanoseconds_in(now), std::stoll(setting("STAND_IN_STALL_HASTE", "1"))};
  std::FILE* file = std::fopen(path.c_str(), "w");
  if (file == nullptr || std::fclose(file) != 0) fail("STAND_IN_STALL: cannot make " + path);
  stall(stream, [path, last_polls = 8]() mutable {
    if (access(path.c_str(), F_OK) == 0 || --last_polls > 0) return false;
    haste.reset();
    return true;
  });
}

}  // namespace

/// Takes the place of the C library's, so that a time-out of minutes can be tested in a moment.
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  static const auto real = reinterpret_cast<int (*)(clockid_t, timespec*)>(dlsym(RTLD_NEXT, "clock_gettime"));
  const int result = real(clock, time);
  if (haste && clock == CLOCK_MONOTONIC) {
    const long long now = haste->since + (nanoseconds_in(*time) - haste->since) * haste->factor;
    *time = {now / nanoseconds_per_second, now % nanoseconds_per_second};
  }
  return result;
}

ncclResult_t ncclGetVersion(int* version) {
  *version = NCCL_VERSION_CODE;
  return ncclSuccess;
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  *id = {};
  std::snprintf(id->internal, sizeof id->internal, "%d", getpid());
  return ncclSuccess;
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t* made, int size, ncclUniqueId id, int /*rank*/,
                                    ncclConfig_t* config) {
  ncclComm& communicator = *(*made = new ncclComm{current_device("ncclCommInitRankConfig")});
  cudaMalloc(&communicator.buffer, 1);
  if (size > 1) join(communicator, size, id);
  if (config->blocking != 0) return communicator.state;
  communicator.polls_to_connect = 3;
  return ncclInProgress;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t communicator, ncclResult_t* state) {
  if (communicator->polls_to_connect > 0) --communicator->polls_to_connect;
  *state = communicator->polls_to_connect > 0 ? ncclInProgress : communicator->state;
  return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void* own, void* sum, std::size_t count, ncclDataType_t type,
                           ncclRedOp_t operation, ncclComm_t communicator, cudaStream_t stream) {
  constexpr const char* call = "ncclAllReduce";
  check_owner(call, "a communicator", communicator->device);
  if (communicator->polls_to_connect > 0 || communicator->state != ncclSuccess)
    fail("ncclAllReduce: the communicator is not connected");
  if (type != ncclUint64 || operation != ncclSum) fail("ncclAllReduce: the stand-in sums 64-bit words only");
  const std::size_t size = count * sizeof(std::uint64_t);
  void* words = require_device_bytes(call, sum, size);
  run_on(call, stream, [&] { std::memmove(words, require_device_bytes(call, own, size), size); });
  if (communicator->ranks != MPI_COMM_NULL) {
    complete("MPI_Iallreduce", MPI_Iallreduce, MPI_IN_PLACE, words, mpi::count_of(count), MPI_UINT64_T,
             MPI_SUM, communicator->ranks);
  }
  if (const std::string path = setting("STAND_IN_STALL"); ++communicator->sums == 2 && !path.empty())
    stall_while_file_exists(stream, path);
  return ncclSuccess;
}

ncclResult_t ncclCommFinalize(ncclComm_t communicator) {
  check_owner("ncclCommFinalize", "a communicator", communicator->device);
  return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t communicator) {
  check_owner("ncclCommDestroy", "a communicator", communicator->device);
  if (communicator->ranks != MPI_COMM_NULL) mpi::call("MPI_Comm_free", MPI_Comm_free, &communicator->ranks);
  cudaFree(communicator->buffer);
  delete communicator;
  return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t communicator) { return ncclCommDestroy(communicator); }

const char* ncclGetErrorString(ncclResult_t /*result*/) { return "invalid usage"; }

const char* ncclGetLastError(ncclComm_t communicator) {
  return communicator == nullptr ? "" : communicator->error;
}
