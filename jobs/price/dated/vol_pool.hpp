// The tables of local vols that a book's cases read, each once, in one block for a device.
#pragma once

#include <map>

#include "price/dated/period.hpp"
#include "price/market/dupire.hpp"

namespace furrow::jobs::price {

using SharedVols = std::shared_ptr<const LocalVols>;

class VolPool {
 public:
  /// A null table is all 0. Rows of 0 at either end are left out, which is most of the slopes by one quote.
  Strip add(const SharedVols& table) {
    if (!table) return {};
    const auto [entry, is_new] = strips_.try_emplace(table);
    if (!is_new) return entry->second;
    constexpr std::size_t columns = LocalVols::columns;
    const std::vector<double>& all = table->vols;
    std::size_t first = 0;
    std::size_t end = all.size();
    while (first < end && all[first] == 0) ++first;
    while (first < end && all[end - 1] == 0) --end;
    if (first == end) return {};
    const std::size_t rows = blocks_for(end, columns) - first / columns;
    entry->second = {vols_.size(), static_cast<u32>(first / columns), static_cast<u32>(rows)};
    const auto kept = std::span(all).subspan(first / columns * columns, rows * columns);
    vols_.insert(vols_.end(), kept.begin(), kept.end());
    return entry->second;
  }

  /// Lets go of the tables.
  [[nodiscard]] std::vector<double> finish() && { return std::move(vols_); }

 private:
  std::map<SharedVols, Strip> strips_;
  std::vector<double> vols_;
};

}  // namespace furrow::jobs::price
