// Files whose every error is an exception that names the call and the path.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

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
  void sync() const;
  /// Takes flock(2) until the file is closed, where the file system has it.
  void try_to_lock() const;

 private:
  [[noreturn]] void fail(const char* call) const;

  Path path_;
  int descriptor_;
};

std::string read_file(const Path& path, u64 most = ~u64{0});
void rename_file(const Path& from, const Path& to);
/// Makes the creations and renames in a directory durable.
void sync_directory(const Path& directory);

/// Runs `step`, for which a file that cannot be read or made is the user's to mend: an InputError.
template <class Step>
auto as_user_input(const Step& step) {
  try {
    return step();
  } catch (const std::system_error& error) {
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

  void write(std::string_view bytes);
  /// Puts what was written on the disk, still under its temporary name.
  void sync();
  /// After sync. The caller then syncs the directory.
  void put_in_place();

 private:
  Path target_;
  Path temporary_;
  File file_;
  std::string buffer_;
};

}  // namespace furrow
