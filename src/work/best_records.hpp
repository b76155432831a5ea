// The first records in their order, from any number of them, in bounded memory.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "furrow/kernel.hpp"

namespace furrow {

inline constexpr Record last_record = {~u64{0}, ~u64{0}, ~u64{0}, ~u64{0}};

class BestRecords {
 public:
  explicit BestRecords(u64 limit, Record cutoff = last_record)
      : limit_(limit), cutoff_(limit == 0 ? Record{} : cutoff) {}

  void add(std::span<const Record> records) {
    for (const Record& record : records) {
      if (cutoff_ < record) continue;
      records_.push_back(record);
      if (records_.size() >= 2 * limit_) shrink();
    }
  }

  /// No record after this one is among the first `limit`.
  [[nodiscard]] const Record& cutoff() const { return cutoff_; }
  void tighten(const Record& cutoff) { cutoff_ = std::min(cutoff_, cutoff); }

  /// The first `limit`, in no order.
  const std::vector<Record>& best() {
    shrink();
    return records_;
  }

  const std::vector<Record>& sorted() {
    shrink();
    std::sort(records_.begin(), records_.end());
    return records_;
  }

 private:
  void shrink() {
    if (records_.size() < limit_) return;
    if (limit_ > 0) {
      const auto last = records_.begin() + static_cast<std::ptrdiff_t>(limit_ - 1);
      std::nth_element(records_.begin(), last, records_.end());
      tighten(*last);
    }
    records_.resize(limit_);
  }

  u64 limit_;
  Record cutoff_;
  std::vector<Record> records_;
};

}  // namespace furrow
