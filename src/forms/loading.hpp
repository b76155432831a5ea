// Brings a form's function to a device, and launches it.
#pragma once

#include <map>

#include "furrow/form.hpp"

namespace furrow::forms {

/// Uploads an array once, however many points of a sweep read it.
class SharingDevice final : public Device {
 public:
  explicit SharingDevice(Device& device) : device_(device) {}

  [[nodiscard]] bool is_gpu() const override { return device_.is_gpu(); }
  [[nodiscard]] DeviceFacts describe() const override { return device_.describe(); }
  void wait(const Launch& launch) const override { device_.wait(launch); }

 private:
  const void* upload_bytes(std::span<const std::byte> bytes) override;
  void* allocate_bytes(u64 size) override { return device_.allocate<std::byte>(size); }

  Device& device_;
  std::map<std::pair<const void*, std::size_t>, const void*> copies_;
};

/// Functors, one after another, aligned for any of them.
class Functors {
 public:
  void add(std::span<const std::byte> functor);

  [[nodiscard]] std::byte* at(u64 place) { return bytes() + place * size_; }
  [[nodiscard]] const void* first() const { return lines_.data(); }
  /// A copy that lives as long as the device.
  [[nodiscard]] const void* copy_to(Device& device) const;

 private:
  struct alignas(64) Line {
    Array<std::byte, 64> bytes;
  };

  [[nodiscard]] std::byte* bytes() { return reinterpret_cast<std::byte*>(lines_.data()); }

  std::vector<Line> lines_;
  std::size_t size_ = 0;
  std::size_t count_ = 0;
};

/// What a form asks of a GPU's grid.
struct GridWish {
  u64 threads_per_unit = 1;
  u64 least_block_threads = 0;
  u32 shared_bytes = 0;
  u64 most_threads = ~u64{0};  ///< In all. At least a block's.
};

/// Launches the function on the device. `complete` fills in all of the FormLaunch that a Launch does not
/// give.
Kernel bind_function(const FormFunction& function, const Device& device, GridWish wish,
                     std::function<void(FormLaunch&, const Launch&)> complete);

/// Calls the function for one item here and now. `launch` has what the form gives. Returns a fault's cause or
/// 0.
u64 run_first_item(const FormFunction& function, FormLaunch launch, u64 group, u64* tally,
                   Record* record = nullptr);

/// What went wrong, without where. Empty for RecordSink::not_finite.
std::string fault_message(const FormFunction& function, u64 cause);

}  // namespace furrow::forms
