// Saves a run's state in its directory, beside the computing.
#pragma once

#include "run/run_state.hpp"
#include "store/run_directory.hpp"
#include "store/saver.hpp"

namespace furrow {

class Committer {
 public:
  /// `interval` is --checkpoint-every.
  Committer(RunState& state, RunDirectory& directory, double interval = INFINITY)
      : state_(state), directory_(directory), saver_(interval, directory.log()) {}

  [[nodiscard]] RunDirectory& directory() const { return directory_; }

  /// Returns at once. After the first commit the run can be resumed.
  void start(std::function<void()> when_saved = {});
  /// The same, if it is time and the one before has ended.
  void start_if_due();
  void wait() { saver_.wait(); }

  /// Puts the last summary in place, after the batch's files. Whatever fails from then on, the run has not.
  void publish(RunDirectory::Batch& batch, const Json& summary);
  /// Marks the last summary as failed, if the disk allows. Any thread may call it.
  void fail(const std::string& message);

 private:
  void write_summary(const Json& summary);

  RunState& state_;
  RunDirectory& directory_;
  bool definition_saved_ = false;

  std::timed_mutex summary_mutex_;
  Json last_summary_;
  bool failed_ = false;
  Saver saver_;  // Last, so that its save ends before what that uses.
};

}  // namespace furrow
