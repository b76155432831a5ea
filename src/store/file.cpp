#include "store/file.hpp"

#include <fcntl.h>
#include <spdlog/fmt/fmt.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <future>
#include <random>
#include <system_error>
#include <utility>

#include "furrow/parallel.hpp"

namespace furrow {
namespace {

constexpr std::size_t chunk_bytes = 1 << 18;

Path temporary_for(const Path& target) {
  return target.parent_path() / fmt::format("{}{:08x}-{}", Replacement::temporary_prefix,
                                            std::random_device()(), target.filename().string());
}

}  // namespace

File::File(Path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail("open");
}

File::~File() { close(descriptor_); }

void File::fail(const char* call) const {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), fmt::format("cannot {} {}", call, path_.string()));
}

std::string File::read(u64 most) const {
  std::string bytes;
  // The size is only a hint: a pipe has none, and a file may grow.
  if (struct stat facts{}; fstat(descriptor_, &facts) == 0 && S_ISREG(facts.st_mode)) {
    bytes.reserve(lesser(most, static_cast<u64>(facts.st_size)));
    touch_pages(bytes.data(), bytes.capacity());
  }
  std::string chunk(lesser<u64>(most, chunk_bytes), '\0');
  while (bytes.size() < most) {
    const ssize_t count = ::read(descriptor_, chunk.data(), lesser<u64>(chunk.size(), most - bytes.size()));
    if (count < 0) fail("read");
    if (count == 0) break;
    bytes.append(chunk, 0, static_cast<std::size_t>(count));
  }
  return bytes;
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0) fail("write");
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void File::rewind() const {
  if (lseek(descriptor_, 0, SEEK_SET) != 0) fail("seek in");
}

void File::truncate(u64 size) const {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail("truncate");
}

void File::sync() const {
  // EINVAL: the file system has nothing to sync, as some say of directories.
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail("fsync");
}

void File::flush() const {
  if (close(fcntl(descriptor_, F_DUPFD_CLOEXEC, 0)) != 0) fail("flush");
}

void File::try_to_lock() const { flock(descriptor_, LOCK_EX); }

std::string read_file(const Path& path, u64 most) {
  for (int tries_left = 3;; --tries_left) {
    try {
      return File(path, O_RDONLY).read(most);
    } catch (const std::system_error& error) {
      if (error.code().value() != ESTALE || tries_left == 0) throw;
    }
  }
}

void rename_file(const Path& from, const Path& to) {
  if (rename(from.c_str(), to.c_str()) == 0) return;
  const int error = errno;
  throw std::system_error(error, std::generic_category(),
                          fmt::format("cannot rename a file to {}", to.string()));
}

void sync_directory(const Path& directory) { File(directory, O_RDONLY | O_DIRECTORY).sync(); }

void sync_together(const std::vector<std::function<void()>>& syncs) {
  std::vector<std::future<void>> running;
  running.reserve(syncs.size());
  // The first runs on this thread, when it is waited for.
  for (const std::function<void()>& sync : syncs)
    running.push_back(std::async(running.empty() ? std::launch::deferred : std::launch::async, sync));
  for (std::future<void>& sync : running) sync.get();
}

bool is_users_to_mend(const std::system_error& error) {
  constexpr std::array causes = {ENOENT,       ENOTDIR, EISDIR, EEXIST, ELOOP,
                                 ENAMETOOLONG, EINVAL,  EACCES, EPERM,  EROFS};
  return std::find(causes.begin(), causes.end(), error.code().value()) != causes.end();
}

Replacement::Replacement(const Path& target)
    : target_(target), temporary_(temporary_for(target)), file_(temporary_, O_WRONLY | O_CREAT | O_EXCL) {}

Replacement::~Replacement() { unlink(temporary_.c_str()); }

void Replacement::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() < chunk_bytes) {
    buffer_ += bytes;
    return;
  }
  file_.write(std::exchange(buffer_, {}));
  file_.write(bytes);
}

void Replacement::start_sync() {
  if (sync_.valid()) return;
  sync_ = std::async(std::launch::async, [this] {
    file_.write(std::exchange(buffer_, {}));
    file_.sync();
  });
}

void Replacement::sync() {
  start_sync();
  sync_.get();
}

void Replacement::put_in_place() {
  file_.write(std::exchange(buffer_, {}));
  rename_file(temporary_, target_);
}

}  // namespace furrow
