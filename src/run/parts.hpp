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

/// Only while an exception is being handled.
[[noreturn]] void rethrow_naming(const Path& directory);

/// Runs `step`, which reads what a part holds. Whatever is wrong with that is an InputError with its name.
template <class Step>
auto naming_part(const Path& directory, const Step& step) try {
  return step();
} catch (const std::exception&) {
  rethrow_naming(directory);
}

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

}  // namespace furrow
