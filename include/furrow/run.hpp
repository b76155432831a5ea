// Runs jobs from a program's own code. Nothing here prints, exits or handles a signal.
//
// Each call throws InputError for bad options or files, ClusterError if the ranks have lost each other, and
// std::runtime_error for any other failure. But for a ClusterError, all ranks throw alike, and can go on.
#pragma once

#include <atomic>
#include <utility>

#include "furrow/job.hpp"

namespace furrow {

/// Ranks of the caller's MPI, which furrow neither starts nor ends. furrow/mpi.hpp makes one.
struct Communicator {
  i64 handle;  ///< As MPI_Comm_c2f gives it.
};

/// Asks a run to save and stop. On any one rank it stops them all.
class Stop {
 public:
  /// From any thread, or a signal handler. `reason` is for the log, and must outlive the run.
  void request(const char* reason = "a request") noexcept { reason_ = reason; }
  /// Null until it is requested.
  [[nodiscard]] const char* reason() const noexcept { return reason_; }

 private:
  std::atomic<const char*> reason_ = nullptr;
};

struct Progress {
  double share_done;  ///< From 0 to 1.
  double items_per_second;
  double seconds_left;
  std::string item_name;  ///< "paths".
  std::string style;      ///< The option `progress`, for a caller that draws it.
};

/// A line of the log.
struct Message {
  enum class Level { info, warning, error };

  Level level;
  std::string text;
};

struct Request {
  /// Job options and run options, by their names on the command line: {{"samples", 1e6}, {"cpu", true}}.
  Fields options{};
  /// Inputs that are in memory, by their options' names. Only rank 0's count.
  Options::Files files{};
  /// Every rank of it makes the same call. Without one, this process runs alone and needs no MPI.
  std::optional<Communicator> communicator{};

  /// After each round, on rank 0's calling thread.
  std::function<void(const Progress&)> on_progress{};
  /// On rank 0, one call at a time, from any thread.
  std::function<void(const Message&)> on_message{};
  const Stop* stop = nullptr;

  /// Keeps no run directory, so the run cannot resume or grow.
  bool in_memory = false;
  /// Writes report.html, which starts gnuplot. `report` can do that later.
  bool draws_report = false;
  /// Of Outcome::rows.
  u64 most_rows = ~u64{0};
};

/// The same on every rank.
struct Outcome {
  bool is_complete = true;  ///< False: it has stopped, and the results are those so far.
  bool has_passed = true;   ///< Job::passed.
  bool is_reused = false;   ///< The directory had it finished.
  bool can_resume = true;   ///< False for a survey, and in memory.
  std::string directory{};

  Fields result{};  ///< As in summary.json.
  std::vector<std::string> columns{};
  std::vector<std::vector<Value>> rows{};  ///< Of results.csv.
  /// Of a run in memory: the text of the job's own files, such as risk.csv, by name.
  std::map<std::string, std::string> files{};

  std::string summary{};  ///< The text of summary.json.
  std::string text{};     ///< What the command line prints.

  /// The value of `result` with that name. Throws InputError, with the names that there are.
  [[nodiscard]] const Value& at(std::string_view name) const;
  /// The same as a T: get<double>("pi"). A whole number can be had as any type that holds it.
  template <class T>
  [[nodiscard]] T get(std::string_view name) const {
    return std::visit(
        [&]<class Held>(const Held& held) -> T {
          if constexpr (std::is_same_v<Held, T>) {
            return held;
          } else {
            constexpr bool is_number = is_whole<Held> || std::is_same_v<Held, double>;
            if constexpr (is_number && std::is_floating_point_v<T>) return static_cast<T>(held);
            if constexpr (is_whole<Held> && is_whole<T>) {
              if (std::in_range<T>(held)) return static_cast<T>(held);
            }
            refuse_type(name);
          }
        },
        at(name));
  }

 private:
  template <class T>
  static constexpr bool is_whole = std::is_integral_v<T> && !std::is_same_v<T, bool>;

  [[noreturn]] void refuse_type(std::string_view name) const;
};

/// Starts the job, or goes on with its run, or grows that.
Outcome run(const JobType& job, const Request& request = {});

/// Goes on with the run in a directory, which is of one of `jobs`. A larger size in the options grows it.
Outcome resume(const std::vector<JobType>& jobs, const std::string& directory, const Request& request = {});

// One process calls these. They take no communicator.

/// Shares what a run has left among `count` run directories in the option `out`, and returns their paths.
std::vector<std::string> split(const std::vector<JobType>& jobs, const std::string& directory, u64 count,
                               const Request& request);

/// Joins runs, and the parts and shards that directories hold, in the option `out`.
Outcome merge(const std::vector<JobType>& jobs, const std::vector<std::string>& directories,
              const Request& request);

/// The JSON that `status --json` prints.
std::string status(const std::vector<JobType>& jobs, const std::string& directory);

/// Writes a run's report.html again, and returns its path.
std::string report(const std::vector<JobType>& jobs, const std::string& directory,
                   const Request& request = {});

}  // namespace furrow
