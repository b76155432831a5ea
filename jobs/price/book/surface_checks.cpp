#include "price/book/surface_checks.hpp"

#include "furrow/hash.hpp"
#include "price/market/dupire.hpp"

namespace furrow::jobs::price {

const std::string& SurfaceChecks::fault(const Setting& setting, std::size_t asset, bool needs_local_vols) {
  const Outlook outlook(setting, asset);
  const Asset& own = outlook.asset();
  Hash hash;
  hash.add(own.surface->hash()).add(u64{needs_local_vols}).add(own.spot);
  const auto add = [&](const std::vector<Point>& points) {
    for (const Point& point : points) hash.add(point.time).add(point.value);
  };
  add(setting.is_quanto ? std::vector<Point>{{0, own.foreign_rate}} : setting.rate.points);
  hash.add("yields");
  add(own.dividend.points);
  hash.add("cash");
  add(own.cash);
  add(own.later_cash);

  std::unique_lock lock(mutex_);
  Verdict& verdict = verdicts_[hash.value()];
  lock.unlock();
  std::call_once(verdict.once, [&] {
    verdict.fault = needs_local_vols ? fault(setting, asset, false) : own.surface->arbitrage(outlook);
    if (needs_local_vols && verdict.fault.empty()) verdict.fault = shared_local_vols(setting, asset)->fault;
  });
  return verdict.fault;
}

}  // namespace furrow::jobs::price
