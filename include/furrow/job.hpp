// A job: a numbered space of units, a kernel that turns units into tallies and records, and a function from
// their total to a result.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "furrow/error.hpp"
#include "furrow/launch.hpp"
#include "furrow/options.hpp"
#include "furrow/report.hpp"
#include "furrow/value.hpp"

namespace furrow {

/// A job that measures devices. Each device does one group of units, all at the same time, and a run that is
/// stopped starts over.
struct Survey {
  u64 device = 0;          ///< Only the device with this number, from 1. 0: all.
  bool list_only = false;  ///< Print the devices and their numbers, and measure nothing.
};

struct SurveyedDevice {
  i64 number;
  i64 rank;
  std::string host;
  std::string name;
};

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
  static constexpr u64 whole_gpu = u64{1} << 32;

  /// False where the bytes depend on the kind of device, as in f32.
  bool same_on_all_devices = true;
  /// A GPU then never has two launches under way, so that they can share the memory that they work in.
  bool one_launch_at_a_time = false;
  /// A finished run is then not reused: it says how the machine was.
  bool health_check = false;
  std::optional<Survey> survey{};

  /// Files beside results.csv, which Job::write_file fills. seeds.txt is seeds.partial.txt until the job is
  /// whole.
  std::vector<std::string> files{};

  /// For a job of many groups, whose host work is then spread over the cores. Each group is at most one row
  /// of results.csv, which Job::row gives. That, Job::stage_end and Job::stage_parameters are called for
  /// different groups at once.
  bool groups_are_rows = false;

  /// The number of words in each group's tally, where they differ. Empty: every group has `tally_words`.
  std::vector<u32> group_words{};
  /// Where some units take far longer than others: about how many times the quickest this one takes. The rest
  /// of its group, or of its stage, is taken to be alike. It sizes launches and shares, and changes no
  /// result.
  std::function<double(Unit)> unit_cost{};
  /// The number of doubles in Launch::parameters, for the whole job.
  u64 parameters = 0;
  /// Where units differ in size, alike in every group: the items in a group's first `units`. Progress and
  /// rates then go by items, and so do launches, in place of `unit_cost`.
  std::function<u64(u64 units)> items_before{};
  /// The message for a cause that a kernel gave to RecordSink::report_fault. Empty for the usual one.
  std::function<std::string(u64 cause)> describe_fault{};
};

/// Values for the places of Launch::parameters from `first` on.
struct StageParameters {
  u64 first = 0;
  std::vector<double> values{};
};

/// The sum over the finished units, which may not be all of them.
struct Totals {
  std::span<const u64> tallies;
  std::size_t tally_words;
  std::span<const Record> records;            ///< Sorted. There are none while the run goes on.
  std::span<const SurveyedDevice> devices{};  ///< In a survey, one for each group.
  /// With Shape::group_words: where each group's tally starts, and then where the last one ends.
  std::span<const u64> tally_starts{};

  [[nodiscard]] std::size_t groups() const {
    return tally_starts.empty() ? tallies.size() / tally_words : tally_starts.size() - 1;
  }
  [[nodiscard]] const u64* tally(std::size_t group) const {
    return &tallies[tally_starts.empty() ? group * tally_words : tally_starts[group]];
  }
};

using RowWriter = std::function<void(const std::vector<Value>&)>;

using TextWriter = std::function<void(std::string_view)>;

/// What stdout shows in place of the start of results.csv.
struct Display {
  std::string text;
  bool alone = false;  ///< Without the lines about the run, for a program to read.
};

/// What a job knows of the run that an older version of it stored for the same options and inputs.
class Migration {
 public:
  virtual ~Migration() = default;

  /// That version's `group_units` and the words of its tallies. Its groups are today's.
  [[nodiscard]] virtual Shape shape() const = 0;
  /// Fills `tally`, which is zeros, with what today's kernel sums over the units that `old` holds, but for
  /// rounding. Returns the number of those units. 0: the group must be computed again.
  [[nodiscard]] virtual u64 convert(std::size_t group, const u64* old, u64* tally) const = 0;
  /// For a job with no stages whose units have been cut smaller: today's unit at which an old one begins.
  /// `old` may be one past its group's last.
  [[nodiscard]] virtual u64 unit_now(u64 old) const { return old; }
  /// Whether its records are today's, and its tallies exactly so. If not, a job that keeps records is
  /// computed again.
  [[nodiscard]] virtual bool is_exact() const { return false; }
  /// The kinds of result in such a run that have been corrected since: "the Greeks".
  [[nodiscard]] virtual std::vector<std::string> corrections() const { return {}; }
};

/// How the work of a smaller job becomes part of a larger one. Set one member at most.
struct Growth {
  /// How many of a group's first units give the same in both jobs. The others are taken out of its tally. If
  /// it is not set, that is all but the smaller job's last one, which may be short.
  std::function<u64(std::size_t group)> same_units{};
  /// Or, for a job with no stages whose units all change with its size, as those of an area do: jobs that
  /// cover just what the larger one adds. Each is given by all its sizes, and any other option that differs.
  /// Their tallies are added to the smaller job's.
  std::optional<std::vector<Fields>> additions{};
};

/// The unit that emits a record. Nothing if none does, so that the record is false. Threads share it.
using RecordCheck = std::function<std::optional<Unit>(const Record&)>;

/// For Job::stage_end: a stage that runs to the group's end, whatever the job's size.
inline constexpr u64 all_units = ~u64{0};

class Job {
 public:
  virtual ~Job() = default;

  [[nodiscard]] virtual Shape shape() const = 0;
  /// Uploads what the kernel reads, and binds the body. Each worker's thread calls it once.
  [[nodiscard]] virtual Kernel load(Device& device) const = 0;

  /// For a staged job: how many units the group needs, now that exactly its first `done` are in `tally`. It
  /// is asked with 0, and again whenever the last answer is reached. An answer of `done` finishes the group,
  /// but every group computes at least one unit. An answer may lie past the group's end. In a job that can
  /// grow, a size may decide where to stop, but never where a stage ends.
  [[nodiscard]] virtual u64 stage_end(std::size_t /*group*/, const u64* /*tally*/, u64 done) const {
    return done;
  }

  /// With Shape::parameters: what the group's kernels read in the stage that ends at `stage_end`. Rank 0 asks
  /// whenever a stage after the first begins. The answers are not stored, so a run that resumes asks again
  /// for the open stage of each group that is partly done, which may be its first. `tally` may then hold part
  /// of that stage: read only the words of earlier ones, and give all that the stage needs.
  [[nodiscard]] virtual StageParameters stage_parameters(std::size_t /*group*/, const u64* /*tally*/,
                                                         u64 /*stage_end*/) const {
    return {};
  }

  /// Numbers that the job worked out for itself, and that give its tallies their meaning, such as a value
  /// that sums are taken about. They are stored with the run, and a build that finds others is refused.
  [[nodiscard]] virtual std::vector<double> basis() const { return {}; }

  /// `smaller` is of the same type, and differs only in options whose role is `size`. Nothing if this job
  /// does not contain it. The runner itself refuses fewer groups, units or items.
  [[nodiscard]] virtual std::optional<Growth> growth_from(const Job& /*smaller*/) const { return Growth{}; }

  /// With it, `merge` checks the records of every part again.
  [[nodiscard]] virtual RecordCheck record_check() const { return {}; }

  /// For each of JobType::older_versions. It may refer to the job.
  [[nodiscard]] virtual std::unique_ptr<Migration> migration(u64 /*version*/) const {
    throw std::logic_error("a job that has older versions must have Job::migration");
  }

  /// `result` in summary.json.
  [[nodiscard]] virtual Fields summarise(const Totals& totals) const = 0;
  /// The header and the rows of results.csv.
  [[nodiscard]] virtual std::vector<std::string> columns() const = 0;
  virtual void tabulate(const Totals& totals, const RowWriter& write) const = 0;
  /// With Shape::groups_are_rows: the row that `tabulate` would give for the group. Empty if it has none.
  [[nodiscard]] virtual std::vector<Value> row(const Totals& /*totals*/, std::size_t /*group*/) const {
    throw std::logic_error("a job whose groups are rows must have Job::row");
  }

  /// Called when the run stops or ends, once its work is being saved, and never at a commit. It may take
  /// long.
  virtual void write_file(std::string_view /*name*/, const Totals& /*totals*/,
                          const TextWriter& /*write*/) const {}
  /// What report.html shows beside the result.
  [[nodiscard]] virtual std::vector<Exhibit> exhibits(const Totals& /*totals*/) const { return {}; }
  [[nodiscard]] virtual std::optional<Display> display(const Totals& /*totals*/) const {
    return std::nullopt;
  }
  /// Asked of a whole run, and of a health check's finished shard. False makes the exit code 1.
  [[nodiscard]] virtual bool passed(const Totals& /*totals*/) const { return true; }

  /// What the user should know about how the input was read. It is logged, and goes in `run.notes`.
  [[nodiscard]] virtual Fields notes() const { return {}; }
};

struct OlderVersion {
  u64 version;
  /// Defaults that it stored as if they were typed, of options that now have none. They count as not named.
  Fields stored_defaults{};
  /// Inputs that it did not have, as Options::set_input_hash names them. Its runs open whatever those are.
  std::vector<std::string> new_inputs{};
  u64 form_version = 1;
};

using OlderVersions = std::vector<OlderVersion>;

struct JobType {
  std::string name;
  /// Raised when a unit's meaning or any bit of its tally changes. Only a Migration joins two versions' work.
  /// Under furrow_add_job, an edit of the program's sources counts as a new version too.
  u64 version = 1;
  std::string description{};
  std::vector<std::string> examples{};  ///< Command lines for --help, without the program's name.
  std::vector<Option> options{};
  /// Runs on every rank with the same options. Throws InputError.
  std::function<std::unique_ptr<Job>(Options&)> create{};
  /// Those whose runs still open, through Job::migration. A run of any other is refused.
  OlderVersions older_versions{};
  /// The same as `version`, for what a form such as monte_carlo adds. The form sets it.
  u64 form_version = 1;
};

/// The whole program: the command line, the run, the summary. Returns the exit code.
/// With a single job, the command line may leave out its name.
int run_program(int argc, char** argv, const std::vector<JobType>& jobs);

}  // namespace furrow
