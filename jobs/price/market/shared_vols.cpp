// Many rows share an underlying, and so its tables.
#include <deque>
#include <map>
#include <mutex>

#include "price/market/dupire.hpp"

namespace furrow::jobs::price {
namespace {

/// Every figure that a table depends on.
using VolsKey = std::pair<u64, std::vector<double>>;

VolsKey key_of_vols(const Setting& setting, const Asset& asset, const Bump& bump, bool is_slope) {
  std::vector<double> figures{is_slope ? 1.0 : 0.0,
                              static_cast<double>(bump.what),
                              static_cast<double>(bump.point),
                              bump.size,
                              asset.spot,
                              setting.is_quanto ? 1.0 : 0.0,
                              asset.foreign_rate};
  for (const std::vector<Point>* points :
       {&setting.rate.points, &asset.dividend.points, &asset.cash, &asset.later_cash}) {
    figures.push_back(static_cast<double>(points->size()));
    for (const Point& point : *points) figures.insert(figures.end(), {point.time, point.value});
  }
  return {asset.surface->hash(), std::move(figures)};
}

/// When it is full it forgets the oldest, which is then made again to the same bytes.
class VolsCache {
 public:
  template <class Make>
  std::shared_ptr<const LocalVols> get(const VolsKey& key, const Make& make) {
    if (auto known = find(key)) return known;
    // With no lock held: making one table asks for another.
    return keep(key, std::make_shared<const LocalVols>(make()));
  }

 private:
  using Tables = std::map<VolsKey, std::shared_ptr<const LocalVols>>;
  static constexpr std::size_t most_bytes = std::size_t{512} << 20;

  std::shared_ptr<const LocalVols> find(const VolsKey& key) {
    const std::scoped_lock lock(mutex_);
    const auto known = tables_.find(key);
    return known == tables_.end() ? nullptr : known->second;
  }

  std::shared_ptr<const LocalVols> keep(const VolsKey& key, const std::shared_ptr<const LocalVols>& table) {
    const std::scoped_lock lock(mutex_);
    const auto [kept, is_new] = tables_.try_emplace(key, table);
    if (!is_new) return kept->second;
    by_age_.push_back(kept);
    for (bytes_ += std::span(table->vols).size_bytes(); bytes_ > most_bytes; by_age_.pop_front()) {
      bytes_ -= std::span(by_age_.front()->second->vols).size_bytes();
      tables_.erase(by_age_.front());
    }
    return table;
  }

  std::mutex mutex_;
  Tables tables_;
  std::deque<Tables::iterator> by_age_;
  std::size_t bytes_ = 0;
};

VolsCache& vols_cache() {
  static VolsCache cache;
  return cache;
}

}  // namespace

std::shared_ptr<const LocalVols> shared_local_vols(const Setting& setting, std::size_t asset, Bump bump) {
  if (bump.what == Bump::none || bump.size == 0) bump = {};
  return vols_cache().get(key_of_vols(setting, setting.assets[asset], bump, false), [&] {
    const Outlook outlook(setting, asset, bump);
    return bump.size == 0 ? local_vols(outlook)
                          : local_vols(outlook, shared_local_vols(setting, asset)->sheets);
  });
}

std::shared_ptr<const LocalVols> shared_local_vol_slopes(const Setting& setting, std::size_t asset,
                                                         Bump bump) {
  // The vols have about 11 digits, and their third derivative by a quote may be 1e6.
  constexpr double step = 1e-5;
  const double size = bump.what == Bump::cash ? step * setting.assets[asset].spot : step;
  return vols_cache().get(key_of_vols(setting, setting.assets[asset], bump.by(0), true), [&] {
    const std::shared_ptr<const LocalVols> plain = shared_local_vols(setting, asset);
    LocalVols slopes = local_vols(Outlook(setting, asset, bump.by(size)), plain->sheets);
    const LocalVols lower = local_vols(Outlook(setting, asset, bump.by(-size)), plain->sheets);
    for (std::size_t at = 0; at < slopes.vols.size(); ++at)
      slopes.vols[at] = (slopes.vols[at] - lower.vols[at]) / (2 * size);
    return slopes;
  });
}

}  // namespace furrow::jobs::price
