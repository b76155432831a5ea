#include "store/claim.hpp"

#include <fcntl.h>
#include <spdlog/fmt/fmt.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <sstream>

#include "base/clock.hpp"
#include "base/host.hpp"
#include "furrow/error.hpp"

namespace furrow {
namespace {

constexpr Seconds renewal_interval{0.5};
constexpr Seconds watch_interval{0.05};
/// A claim that has not been renewed for this long is abandoned.
constexpr double stale_seconds = 6;
/// Rank 0 can outlive a killed mpirun by a second or two, so only renewals after this long refuse a newcomer.
constexpr double afterlife_seconds = 3;

/// Process ids mean the same on two hosts only if this does. Host names do not tell containers apart.
std::string pid_space() {
  std::error_code ignored;
  return host_name() + "/" + first_line("/proc/sys/kernel/random/boot_id") + "/" +
         std::filesystem::read_symlink("/proc/self/ns/pid", ignored).string();
}

/// When the process started, which tells it from a later one with its id. "dead" if it has ended.
std::string start_time_of(i64 pid) {
  const std::string status = first_line(fmt::format("/proc/{}/stat", pid));
  if (status.empty()) return kill(static_cast<pid_t>(pid), 0) == 0 || errno == EPERM ? "hidden" : "dead";
  std::istringstream fields(status.substr(status.rfind(')') + 1));
  std::string field;
  fields >> field;
  if (field == "Z" || field == "X") return "dead";
  for (int number = 4; number <= 22; ++number) fields >> field;  // proc(5)
  return field;
}

struct Sighting {
  enum class Process { alive, dead, unknown };

  std::string text;
  Writer writer{"another host", 0};
  Process process = Process::unknown;
};

/// Nothing if there is no claim. The file is opened afresh each time, which NFS needs.
std::optional<std::string> text_of_claim(const Path& claim) try {
  return read_file(claim, 1024);
} catch (const std::system_error& error) {
  // NFS says ESTALE of a file that another host has removed.
  if (error.code().value() == ENOENT || error.code().value() == ESTALE) return std::nullopt;
  throw;
}

std::optional<Sighting> look_at(const Path& claim) {
  std::optional<std::string> text = text_of_claim(claim);
  if (!text) return std::nullopt;
  Sighting sighting{std::move(*text)};
  std::string space;
  std::string start_time;
  if (std::istringstream(sighting.text) >> sighting.writer.host >> sighting.writer.pid >> space >>
          start_time &&
      space == pid_space()) {
    const std::string now = start_time_of(sighting.writer.pid);
    if (now != "hidden")
      sighting.process = now == start_time ? Sighting::Process::alive : Sighting::Process::dead;
  }
  return sighting;
}

struct Watch {
  std::optional<Sighting> last;
  bool renewed = false;
};

/// Until the claim is gone, its writer is dead or silent, or it is renewed after `ignored_seconds`.
Watch watch(const Path& claim, double ignored_seconds) {
  const Clock::time_point start = Clock::now();
  Clock::time_point changed = start;
  std::optional<Sighting> last = look_at(claim);
  while (last && last->process != Sighting::Process::dead && seconds_since(changed) < stale_seconds) {
    std::this_thread::sleep_for(watch_interval);
    const std::string before = last->text;
    last = look_at(claim);
    if (!last || last->text == before) continue;
    if (seconds_since(start) > ignored_seconds) return {last, true};
    changed = Clock::now();
  }
  return {last, false};
}

}  // namespace

Claim::Claim(const Path& directory)
    : path_(directory / file_name),
      owner_(fmt::format("{} {} {} {} {:08x}\n", host_name(), getpid(), pid_space(), start_time_of(getpid()),
                         std::random_device()())) {
  while (!file_) {
    const Watch seen = watch(path_, afterlife_seconds);
    if (seen.renewed) {
      throw InputError(
          fmt::format("{} is in use by process {} on {}; wait for it, stop it, or choose another --out",
                      directory.string(), seen.last->writer.pid, seen.last->writer.host));
    }
    // Keeps two newcomers from removing each other's claim. Without flock, check() catches the loser.
    const File folder(directory, O_RDONLY | O_DIRECTORY);
    folder.try_to_lock();
    const std::optional<Sighting> now = look_at(path_);
    if (now && !(seen.last && seen.last->text == now->text)) continue;
    if (now && now->process != Sighting::Process::dead) displaced_a_writer_ = true;
    if (now) std::filesystem::remove(path_);
    try {
      file_.emplace(path_, O_WRONLY | O_CREAT | O_EXCL);
      file_->write(owner_);
    } catch (const std::system_error& error) {
      if (error.code() == std::errc::file_exists && look_at(path_)) continue;
      if (file_) std::filesystem::remove(path_);
      throw;
    }
  }
  renewer_ = std::thread([this] { keep_renewing(); });
}

Claim::~Claim() {
  release();
  renewer_.join();
}

/// It writes through its own descriptor, so it can never touch a successor's claim.
void Claim::keep_renewing() {
  for (u64 renewals = 1;; ++renewals) {
    if (std::unique_lock lock(mutex_);
        released_changed_.wait_for(lock, renewal_interval, [&] { return released_; }))
      return;
    try {
      file_->rewind();
      file_->write(fmt::format("{}{}\n", owner_, renewals));
      file_->flush();  // On some Lustre, an fsync syncs the whole file system.
    } catch (const std::system_error&) {
      // The next commit meets the same trouble and reports it. At worst the claim lapses, and check() says
      // so.
    }
  }
}

bool Claim::is_held() const { return text_of_claim(path_).value_or("").starts_with(owner_); }

void Claim::check() const {
  if (is_held()) return;
  throw std::runtime_error(
      fmt::format("lost the claim on {}: another run has taken it over, or it was removed",
                  path_.parent_path().string()));
}

void Claim::release() {
  {
    const std::lock_guard lock(mutex_);
    released_ = true;
  }
  released_changed_.notify_one();
  try {
    if (is_held()) std::filesystem::remove(path_);
  } catch (const std::system_error&) {
    // A claim left behind costs the next writer a wait at most.
  }
}

std::optional<Writer> Claim::live_writer(const Path& directory) {
  const Path claim = directory / file_name;
  const std::optional<Sighting> first = look_at(claim);
  if (first && first->process == Sighting::Process::alive) return first->writer;
  const Watch seen = watch(claim, 0);
  return seen.renewed ? std::optional(seen.last->writer) : std::nullopt;
}

}  // namespace furrow
