// Preloaded into furrow, this makes a chosen system or MPI call go wrong.
//
//   FAULT_DIRECTORY=DIR FAULT_AT=N FAULT=KIND   the Nth write, fsync or rename in DIR, not counting the
//   claim's:
//     crash: the process is killed, after half of a write;  error: the call fails;  slow: from then on each
//     takes 1 s
//   FAULT_DIRECTORY=DIR FAULT=slow-sync          each fsync in DIR takes FAULT_AT milliseconds
//   FAULT_DIRECTORY=DIR FAULT=unreachable        each open in DIR fails, with FAULT_AT as errno
//   FAULT=mpi FAULT_AT=N                        the Nth MPI_Igatherv fails
//   FAULT=silent                                no MPI_Igatherv returns
#include <dlfcn.h>
#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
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

bool is_chosen(const char* fault, const std::string& path) {
  return setting("FAULT") == fault && !path.empty() &&
         std::filesystem::absolute(path).string().starts_with(setting("FAULT_DIRECTORY"));
}

/// Whether the call must fail. `before_crash` does the part of it that a crash leaves done.
template <class Part>
bool fails(const char* call, const std::string& path, const Part& before_crash) {
  if (!(is_chosen("crash", path) || is_chosen("error", path) || is_chosen("slow", path)) ||
      path.ends_with(".claim"))
    return false;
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

extern "C" int open(const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & (O_CREAT | O_TMPFILE)) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if (!is_chosen("unreachable", path)) return real<decltype(open)>("open")(path, flags, mode);
  errno = std::stoi(setting("FAULT_AT"));
  return -1;
}

extern "C" int fsync(int descriptor) {
  if (is_chosen("slow-sync", path_of(descriptor)))
    usleep(static_cast<useconds_t>(1000 * std::stoul(setting("FAULT_AT"))));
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
