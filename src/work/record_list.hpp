// The first records of a whole run. One may come twice, since growing and merging compute some units again.
#pragma once

#include "work/best_records.hpp"

namespace furrow {

class RecordList {
 public:
  explicit RecordList(u64 limit) : limit_(limit), cutoff_(limit == 0 ? Record{} : last_record) {}

  void add(const Record& record) {
    if (limit_ == 0 || cutoff_ < record) return;
    records_.push_back(record);
    if (records_.size() >= 2 * limit_) sorted();
  }

  /// No record after this one is among the first `limit`.
  [[nodiscard]] const Record& cutoff() const { return cutoff_; }

  /// The first `limit`, each once.
  const std::vector<Record>& sorted() {
    const auto fresh = records_.begin() + static_cast<std::ptrdiff_t>(sorted_);
    std::sort(fresh, records_.end());
    std::inplace_merge(records_.begin(), fresh, records_.end());
    const auto is_same = [](const Record& first, const Record& next) { return !(first < next); };
    records_.erase(std::unique(records_.begin(), records_.end(), is_same), records_.end());
    if (limit_ > 0 && records_.size() >= limit_) {
      records_.resize(limit_);
      cutoff_ = records_.back();
    }
    sorted_ = records_.size();
    return records_;
  }

 private:
  u64 limit_;
  Record cutoff_;
  std::vector<Record> records_;
  std::size_t sorted_ = 0;  // So many at the front are in order.
};

}  // namespace furrow
