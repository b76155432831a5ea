// Brings the work of a smaller job into a larger one.
#pragma once

#include "run/loop.hpp"
#include "store/run_directory.hpp"
#include "work/carry.hpp"

namespace furrow {

/// Whether a stored run has the task's options, but for its size.
bool differs_in_size_alone(const Definition& stored, const Task& task);

/// Nothing unless `larger` contains `smaller`.
std::optional<Growth> growth_between(const Task& smaller, const Task& larger);

/// Every rank makes one, and makes the same calls.
class Growing {
 public:
  /// Checks that the workers compute the smaller job as its `probe` says, and that both jobs agree on units
  /// that are to be kept.
  Growing(const Context& context, const std::shared_ptr<const Task>& smaller,
          const std::shared_ptr<const Task>& larger, u64 probe);

  [[nodiscard]] const Carry& carry() const { return carry_; }
  [[nodiscard]] u64 larger_probe() const { return larger_probe_; }

  /// Makes rank 0's `work` the larger job's. The units that have changed are computed, and subtracted.
  void carry_over(StoredWork& work);

 private:
  Context context_;  // With no Stop: this is brief, and cannot be saved half done.
  const Task& smaller_;
  const Task& larger_;
  Carry carry_;
  u64 larger_probe_ = 0;
  Workers workers_;
  std::optional<Loop> loop_;
};

/// Every rank calls it, and rank 0 has the directory. The run of `smaller` there becomes that of `task`,
/// which rank 0 gets. A kill at any moment leaves the one or the other.
std::optional<Checkpoint> grow_run(const Context& context, RunDirectory* directory,
                                   const std::shared_ptr<Task>& smaller, const std::shared_ptr<Task>& task);

/// Gives `task` the segments that it needs to go on from `smaller`. Throws InputError if it is not larger.
void lay_out_after(const Task& smaller, Task& task, const Path& directory);

}  // namespace furrow
