// One writer for each run directory, on file systems where flock cannot be trusted.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "store/file.hpp"

namespace furrow {

struct Writer {
  std::string host;
  i64 pid;
};

class Claim {
 public:
  static constexpr std::string_view file_name = "furrow.claim";

  /// Takes over at once from a dead process of this machine, and from any other writer once it has stopped
  /// renewing its claim. Throws InputError if the renewals go on.
  explicit Claim(const Path& directory);
  ~Claim();
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

  /// Throws if another writer has taken over. Call it before each write.
  void check() const;
  /// Lets the next writer in without a wait.
  void release();

  /// Whether it took over from a writer that may only be frozen, and may yet write to the files that it has
  /// open.
  [[nodiscard]] bool displaced_a_writer() const { return displaced_a_writer_; }

  /// Changes nothing. It may watch for a few seconds, if the claim is from another machine.
  static std::optional<Writer> live_writer(const Path& directory);

 private:
  [[nodiscard]] bool is_held() const;
  void keep_renewing();

  Path path_;
  std::string owner_;  // The claim's first line.
  std::optional<File> file_;
  bool displaced_a_writer_ = false;
  std::mutex mutex_;
  std::condition_variable released_changed_;
  bool released_ = false;
  std::thread renewer_;
};

}  // namespace furrow
