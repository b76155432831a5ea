// How a run went: its attempts, and the work of each worker in the last. None of it bears on the result.
#pragma once

#include "base/json.hpp"
#include "device/placement.hpp"
#include "report/timeline.hpp"
#include "work/planner.hpp"

namespace furrow {

class History {
 public:
  /// `stored` is what stored() gave, or null.
  explicit History(Json stored);

  void begin_attempt(const Placement& placement);
  /// `seconds` runs from the attempt's first launch.
  void add_round(std::span<const WorkReport> reports, double seconds);
  [[nodiscard]] double attempt_items() const { return attempt_items_; }
  void end_attempt(const std::string& outcome);
  /// Takes in the attempts of another part of the job.
  void absorb(const Json& stored);

  /// In items a second, over the last attempt that did any work. 0 if none has.
  [[nodiscard]] double rate() const { return state_.value("rate", 0.0); }
  [[nodiscard]] std::size_t device_kinds() const { return state_.at("device_kinds").size(); }

  /// The last attempt's workers.
  [[nodiscard]] std::vector<SurveyedDevice> surveyed_devices() const;

  /// It also goes into `run` in summary.json as it is.
  [[nodiscard]] Json stored() const;

 private:
  void add_attempt(Json attempt);
  void add_device_kind(const Json& name);

  Json state_;
  double attempt_items_ = 0;
  double earlier_seconds_;
  std::vector<WorkReport> worker_totals_;
  u64 attempt_units_ = 0;
  Timeline timeline_;
};

}  // namespace furrow
