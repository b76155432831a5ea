#include <spdlog/spdlog.h>

#include "cli/commands.hpp"
#include "report/console.hpp"
#include "report/format.hpp"

namespace furrow {

void devices_command(const Context& context) {
  std::optional<RunOptions> options;
  context.cluster.together([&] {
    Options::Given given = context.line.given;
    options = take_run_options(given);
  });
  const std::vector<RankView> views = exchange_views(context.cluster, options->devices);
  const std::vector<std::vector<DeviceSpec>> placement = place_workers(views);

  context.cluster.on_root([&] {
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
      spdlog::info("no GPU on {}: {}", views.front().host, views.front().why_no_gpu);
    print(options->json ? file_text(ranks) : format_table(rows));
  });
}

}  // namespace furrow
