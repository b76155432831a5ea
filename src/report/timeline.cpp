#include "report/timeline.hpp"

namespace furrow {
namespace {

/// A plot can show no more, and the checkpoint must stay small.
constexpr std::size_t most_devices = 16;
constexpr std::size_t most_samples = 64;

}  // namespace

void Timeline::add_worker(const std::string& device) {
  if (devices_.empty() || devices_.back() != device) devices_.push_back(device);
  device_of_worker_.push_back(devices_.size() - 1);
  now_.items.resize(std::min(devices_.size(), most_devices));
}

void Timeline::add_round(std::span<const WorkReport> reports, double seconds) {
  now_.seconds = seconds;
  for (std::size_t worker = 0; worker < reports.size() && device_of_worker_[worker] < most_devices;
       ++worker) {
    now_.items[device_of_worker_[worker]] += reports[worker].items;
  }
  if (!samples_.empty() && seconds < samples_.back().seconds + spacing_) return;
  samples_.push_back(now_);
  if (samples_.size() < most_samples) return;
  for (std::size_t kept = 0; kept < most_samples / 2; ++kept) samples_[kept] = samples_[2 * kept + 1];
  samples_.resize(most_samples / 2);
  spacing_ = 2 * seconds / most_samples;
}

Json Timeline::stored() const {
  Json timeline = {{"seconds", Json::array()}, {"devices", Json::array()}};
  for (std::size_t device = 0; device < now_.items.size(); ++device) {
    timeline["devices"].push_back({{"name", devices_[device]}, {"items", Json::array()}});
  }
  for (const Sample& sample : samples_) {
    timeline["seconds"].push_back(sample.seconds);
    for (std::size_t device = 0; device < sample.items.size(); ++device)
      timeline["devices"][device]["items"].push_back(sample.items[device]);
  }
  return timeline;
}

}  // namespace furrow
