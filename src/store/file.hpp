// Files whose every error is an exception that names the call and the path.
#pragma once

#include <filesystem>
#include <functional>
#include <future>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "furrow/error.hpp"
#include "furrow/portable.hpp"

namespace furrow {

using Path = std::filesystem::path;

/// Throws std::system_error.
class File {
 public:
  /// `flags` are open(2)'s.
  File(Path path, int flags);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  /// To the end of the file, or `most` bytes if that comes first.
  [[nodiscard]] std::string read(u64 most = ~u64{0}) const;
  void write(std::string_view bytes) const;
  void rewind() const;
  void truncate(u64 size) const;
  void sync() const;
  /// Lets other hosts see what was written, without the wait for a disk: NFS sends it at each close.
  void flush() const;
  /// Takes flock(2) until the file is closed, where the file system has it.
  void try_to_lock() const;

 private:
  [[noreturn]] void fail(const char* call) const;

  Path path_;
  int descriptor_;
};

/// It tries again after ESTALE, which NFS gives for a file that another host has just replaced.
std::string read_file(const Path& path, u64 most = ~u64{0});
void rename_file(const Path& from, const Path& to);
/// Makes the creations and renames in a directory durable.
void sync_directory(const Path& directory);

/// Runs them side by side, so that a slow disk's wait is paid once.
void sync_together(const std::vector<std::function<void()>>& syncs);

/// Whether the path or its permissions are at fault, and not the disk or the network, which may recover.
bool is_users_to_mend(const std::system_error& error);

/// Runs `step`, for which a path that is wrong or forbidden is an InputError.
template <class Step>
auto as_user_input(const Step& step) {
  try {
    return step();
  } catch (const std::system_error& error) {
    if (!is_users_to_mend(error)) throw;
    throw InputError(error.what());
  }
}

/// Replaces a file in one step: a crash leaves the old one or the new one, whole.
class Replacement {
 public:
  static constexpr std::string_view temporary_prefix = ".furrow-tmp-";

  explicit Replacement(const Path& target);
  ~Replacement();
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  [[nodiscard]] const Path& target() const { return target_; }

  void write(std::string_view bytes);
  /// Starts `sync` in the background. Nothing more may be written.
  void start_sync();
  /// Puts what was written on the disk, still under its temporary name.
  void sync();
  /// To outlast a loss of power, sync comes before it and a sync of the directory after.
  void put_in_place();

 private:
  Path target_;
  Path temporary_;
  File file_;
  std::string buffer_;
  std::shared_future<void> sync_;  // Last, so that it ends before the file is closed.
};

}  // namespace furrow
