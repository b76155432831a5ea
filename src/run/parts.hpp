// The runs that a merge is given. Any of them may be a stranger's, and damaged or wrong.
#pragma once

#include "base/log.hpp"
#include "run/task.hpp"

namespace furrow {

struct Part {
  Path directory;
  Checkpoint checkpoint;

  [[nodiscard]] const Definition& definition() const { return checkpoint.definition; }
};

/// The runs in the named directories and in their shards and parts. Throws InputError for a damaged one.
std::vector<Part> read_parts(const std::vector<std::string>& named);

/// Leaves out shards of an earlier job, which stay where they are when their successors have another number.
void keep_newest_job(std::vector<Part>& parts, const std::vector<JobType>& jobs, const Log& log);

/// Parts that have one job, at one size, and so number their units alike.
struct SizeClass {
  std::shared_ptr<Task> task;  ///< Of the whole job.
  std::vector<Part*> parts{};
  u64 probe = 0;
};

/// The first class contains all the others. Throws InputError, with the names of the parts, unless all are of
/// one job and computed it alike.
std::vector<SizeClass> classes_of(std::vector<Part>& parts, const std::vector<JobType>& jobs);

/// The names of the finished shards and parts that the runs are, or hold from earlier merges.
std::set<std::string> finished_shares(const std::vector<Part>& parts);

/// Warns of the shards and parts that a merge, which has `done` these units, still needs.
void name_missing_parts(const std::vector<Part>& parts, const Layout& layout, const RangeSet& done,
                        const Log& log);

}  // namespace furrow
