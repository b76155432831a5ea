// The points at which a job's function is run: one, or each combination of the values of --sweep.
#pragma once

#include "furrow/job.hpp"

namespace furrow::forms {

class Sweep {
 public:
  struct Axis {
    std::string name;  ///< Of an option.
    std::vector<std::string> texts;
    std::vector<Value> values{};  ///< As the job has read them.
  };

  /// One point.
  Sweep() = default;
  /// Reads --sweep, which may name any of `sweepable`.
  Sweep(Options& options, const std::vector<std::string>& sweepable);

  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] u64 points() const { return points_; }
  /// Of the point's value on that axis. The first axis varies slowest.
  [[nodiscard]] std::size_t place_of(u64 point, std::size_t axis) const;

  /// Calls `read` for each point, with its values in `options`.
  void for_each_point(Options& options, const std::function<void()>& read) const;
  /// The same, as the job is made. It learns the values, which become part of the job's identity.
  void read_points(Options& options, const std::function<void()>& read);

  /// The axes, and then `rest`. An axis that has the name of one of those gets "swept_" before it.
  [[nodiscard]] std::vector<std::string> columns(const std::vector<std::string>& rest) const;
  /// The point's values, and then `rest`.
  [[nodiscard]] std::vector<Value> row(u64 point, std::initializer_list<Value> rest) const;
  /// "thickness = 0.5, albedo = 0.9", without the axis `left_out`.
  [[nodiscard]] std::string describe(u64 point, std::size_t left_out = ~std::size_t{0}) const;

 private:
  std::vector<Axis> axes_;
  u64 points_ = 1;
};

}  // namespace furrow::forms
