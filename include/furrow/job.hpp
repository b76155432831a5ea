// A job: a numbered space of units, a kernel that turns units into tallies and records, and a function from
// their total to a result.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "furrow/error.hpp"
#include "furrow/launch.hpp"
#include "furrow/options.hpp"
#include "furrow/value.hpp"

namespace furrow {

struct Shape {
  std::vector<u64> group_units;  ///< The number of units in each group.
  int tally_words = 1;
  u64 max_records = 0;  ///< The run keeps this many, the first in their order.

  std::string item_name;  ///< What a person counts, in the plural: "paths".
  double items = 0;       ///< How many of them the whole job has.

  /// A larger piece of work, whose time at the measured rate is reported: "2^48 seeds".
  std::string projection_name{};
  double projection_items = 0;

  /// Whether Job::stage_end decides how many of a group's units are computed.
  bool staged = false;

  /// How many GPU threads one unit keeps busy. A launch has at least enough units to fill the GPU.
  u64 gpu_threads_per_unit = 1;

  /// False where the bytes depend on the kind of device, as in f32.
  bool same_on_all_devices = true;
};

/// The sum over the finished units, which may not be all of them.
struct Totals {
  std::span<const u64> tallies;
  std::size_t tally_words;
  std::span<const Record> records;  ///< Sorted. Job::summarise gets none.

  [[nodiscard]] const u64* tally(std::size_t group) const { return &tallies[group * tally_words]; }
};

using RowWriter = std::function<void(const std::vector<Value>&)>;

class Job {
 public:
  virtual ~Job() = default;

  [[nodiscard]] virtual Shape shape() const = 0;
  /// Uploads what the kernel reads, and binds the body. Each worker's thread calls it once.
  [[nodiscard]] virtual Kernel load(Device& device) const = 0;

  /// For a staged job: how many units the group needs, now that exactly its first `done` are in `tally`. It
  /// is asked with 0, and again whenever the last answer is reached. An answer of `done` finishes the group,
  /// but every group computes at least one unit.
  [[nodiscard]] virtual u64 stage_end(std::size_t /*group*/, const u64* /*tally*/, u64 done) const {
    return done;
  }

  /// `result` in summary.json.
  [[nodiscard]] virtual Fields summarise(const Totals& totals) const = 0;
  /// The header and the rows of results.csv.
  [[nodiscard]] virtual std::vector<std::string> columns() const = 0;
  virtual void tabulate(const Totals& totals, const RowWriter& write) const = 0;

  /// What the user should know about how the input was read. It is logged, and goes in `run.notes`.
  [[nodiscard]] virtual Fields notes() const { return {}; }
};

struct JobType {
  std::string name;
  /// Raised when a unit's meaning or any bit of its tally changes. Work of two versions is never summed.
  u64 version;
  std::string description;
  std::vector<std::string> examples;  ///< Command lines for --help, without the program's name.
  std::vector<Option> options;
  /// Runs on every rank with the same options. Throws InputError.
  std::function<std::unique_ptr<Job>(Options&)> create;
};

/// The whole program: the command line, the run, the summary. Returns the exit code.
int run_program(int argc, char** argv, const std::vector<JobType>& jobs);

}  // namespace furrow
