#include "base/format.hpp"
#include "base/json.hpp"
#include "cli/commands.hpp"

namespace furrow {

std::string devices_table(const Context& context) {
  const std::vector<RankView>& views = context.placement.views;
  const std::vector<std::vector<DeviceSpec>>& placement = context.placement.workers;
  TextRows rows = {{"rank", "host", "device", "name", "uuid"}};
  Json ranks = Json::array();
  for (std::size_t rank = 0; rank < views.size(); ++rank) {
    const RankView& view = views[rank];
    Json gpus = Json::array();
    for (const DeviceSpec& device : placement[rank]) {
      if (!device.is_gpu()) continue;
      rows.push_back({std::to_string(rank), view.host, device.label(), device.name, device.uuid});
      gpus.push_back({{"id", device.id}, {"name", device.name}, {"uuid", device.uuid}});
    }
    const std::size_t threads = placement[rank].size() - gpus.size();
    if (threads > 0)
      rows.push_back({std::to_string(rank), view.host, counted(threads, "CPU thread"), view.cpu});
    ranks.push_back(
        {{"rank", rank}, {"host", view.host}, {"gpus", gpus}, {"cpu", view.cpu}, {"cpu_threads", threads}});
  }
  if (!views.front().why_no_gpu.empty())
    context.log.info("no GPU on {}: {}", views.front().host, views.front().why_no_gpu);
  return context.options.json ? file_text(ranks) : format_table(rows);
}

}  // namespace furrow
