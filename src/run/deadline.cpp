#include "run/deadline.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <limits>

#include "base/host.hpp"
#include "input/numbers.hpp"

namespace furrow {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

double seconds_until(double end) { return end - static_cast<double>(std::time(nullptr)); }

/// In seconds since 1970, as it was when the step began. Slurm says so from 23.02.
std::optional<double> slurm_end_at_launch() {
  const std::optional<i64> end = number_in_environment("SLURM_JOB_END_TIME");
  return number_in_environment("SLURM_JOB_ID") && end > 0 ? std::optional(static_cast<double>(*end))
                                                          : std::nullopt;
}

/// The same as it is now, from squeue. Infinite without a limit. Nothing outside a job, or without an answer.
std::optional<double> ask_slurm_for_end() {
  const std::optional<i64> job = number_in_environment("SLURM_JOB_ID");
  if (!job) return std::nullopt;
  // The last task of an array has the array's own id, and lists them all.
  const std::string command =
      fmt::format("timeout 10 squeue --noheader --jobs={} --format='%A %L' 2>/dev/null", *job);
  std::FILE* output =
      popen(command.c_str(), "re");  // NOLINT(cert-env33-c): it holds one number and no other input
  if (output == nullptr) return std::nullopt;
  const std::string prefix = fmt::format("{} ", *job);
  std::optional<double> left;
  for (std::array<char, 128> buffer{}; std::fgets(buffer.data(), buffer.size(), output) != nullptr;) {
    const std::string_view line = buffer.data();
    if (!line.starts_with(prefix)) continue;
    const std::string_view time = line.substr(prefix.size(), line.find('\n') - prefix.size());
    left = time == "UNLIMITED" ? std::numeric_limits<double>::infinity() : parse_duration(time);
  }
  pclose(output);
  return left ? std::optional(static_cast<double>(std::time(nullptr)) + *left) : std::nullopt;
}

}  // namespace

Deadline::Deadline(Clock::time_point start, std::optional<double> time_limit)
    : start_(start), limit_(time_limit.value_or(infinity)), slurm_limit_(infinity) {
  std::optional<double> end = slurm_end_at_launch();
  // A job that is still running after its end has been given more time.
  if (!end || seconds_until(*end) <= 0) end = ask_slurm_for_end();
  if (end) stop_before(*end);
}

void Deadline::stop_before(double slurm_end) {
  // Time to write the results and for the batch script to requeue, but never most of a short allocation.
  const double left = seconds_until(slurm_end);
  slurm_limit_ = seconds_since(start_) + left - std::min(60.0, left / 4);
  slurm_end_ = slurm_end;
}

double Deadline::seconds_left() {
  // Limits are raised by whole minutes, and two answers for one limit differ by a few seconds.
  constexpr double least_rise = 30;
  if (seconds_since(start_) >= slurm_limit_) {
    if (const std::optional<double> end = ask_slurm_for_end(); end > slurm_end_ + least_rise)
      stop_before(*end);
  }
  return std::min(limit_, slurm_limit_) - seconds_since(start_);
}

}  // namespace furrow
