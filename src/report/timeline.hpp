// How much each device had done as an attempt went on, in a bounded number of samples.
#pragma once

#include "base/json.hpp"
#include "work/planner.hpp"

namespace furrow {

class Timeline {
 public:
  /// In the order of the workers. Neighbours with one name are one device.
  void add_worker(const std::string& device);
  void add_round(std::span<const WorkReport> reports, double seconds);

  [[nodiscard]] Json stored() const;

 private:
  struct Sample {
    double seconds = 0;
    std::vector<double> items{};  ///< So far, for each device.
  };

  std::vector<std::string> devices_;
  std::vector<std::size_t> device_of_worker_;
  std::vector<Sample> samples_;
  Sample now_;
  double spacing_ = 0;
};

}  // namespace furrow
