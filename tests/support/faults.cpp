// Preloaded into furrow, this makes a chosen system or MPI call go wrong.
//
//   FAULT_DIRECTORY=DIR FAULT_AT=N FAULT=KIND   the Nth write, fsync or rename in DIR, not counting the
//   claim's:
//     crash: the process is killed, after half of a write;  error: the call fails;  slow: from then on each
//     takes 1 s
//   FAULT=mpi FAULT_AT=N                        the Nth MPI_Igatherv fails
//   FAULT=silent                                no MPI_Igatherv returns
#include <dlfcn.h>
#include <mpi.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace {

std::string setting(const char* name) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return text == nullptr ? "" : text;
}

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

std::string path_of(int descriptor) {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored);
}

std::atomic<long> calls = 0;

/// Whether the call must fail. `before_crash` does the part of it that a crash leaves done.
template <class Part>
bool fails(const char* call, const std::string& path, const Part& before_crash) {
  const std::string directory = setting("FAULT_DIRECTORY");
  if (directory.empty() || !path.starts_with(directory) || path.ends_with(".claim")) return false;
  const long number = ++calls;
  const long chosen = std::stol(setting("FAULT_AT"));
  if (setting("FAULT") == "slow" && number >= chosen) sleep(1);
  if (setting("FAULT") == "slow" || number != chosen) return false;
  std::fprintf(stderr, "fault in %s\n", call);
  if (setting("FAULT") == "crash") {
    before_crash();
    std::raise(SIGKILL);
  }
  errno = EIO;
  return true;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" ssize_t write(int descriptor, const void* bytes, size_t size) {
  const auto put = [&](size_t part) { return real<decltype(write)>("write")(descriptor, bytes, part); };
  return fails("write", path_of(descriptor), [&] { put(size / 2); }) ? -1 : put(size);
}

extern "C" int fsync(int descriptor) {
  return fails("fsync", path_of(descriptor), [] {}) ? -1 : real<decltype(fsync)>("fsync")(descriptor);
}

extern "C" int rename(const char* from, const char* to) noexcept {
  return fails("rename", to, [] {}) ? -1 : real<int(const char*, const char*)>("rename")(from, to);
}

extern "C" int MPI_Igatherv(const void* own, int count, MPI_Datatype type, void* all, const int* counts,
                            const int* offsets, MPI_Datatype all_type, int root, MPI_Comm ranks,
                            MPI_Request* request) {
  if (setting("FAULT") == "mpi" && ++calls == std::stol(setting("FAULT_AT"))) return MPI_ERR_INTERN;
  while (setting("FAULT") == "silent") pause();
  return PMPI_Igatherv(own, count, type, all, counts, offsets, all_type, root, ranks, request);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
