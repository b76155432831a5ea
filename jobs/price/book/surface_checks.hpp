// Looks for a surface's faults once for each set of forwards that rows read it with.
#pragma once

#include <map>
#include <mutex>

#include "price/setting.hpp"

namespace furrow::jobs::price {

/// Threads may share it.
class SurfaceChecks {
 public:
  /// Of the surface of the setting's asset. Empty if it has none.
  const std::string& fault(const Setting& setting, std::size_t asset, bool needs_local_vols);

 private:
  struct Verdict {
    std::once_flag once;
    std::string fault;
  };

  std::mutex mutex_;
  std::map<u64, Verdict> verdicts_;
};

}  // namespace furrow::jobs::price
