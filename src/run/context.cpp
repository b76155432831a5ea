#include "run/context.hpp"

#include "run/config.hpp"

namespace furrow {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceSpec, name, uuid, id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankView, host, gpus, why_no_gpu, cpu, cores, cpu_threads, nccl_host_id)

Context::Context(Cluster& ranks, const Request& asked, Clock::time_point start)
    : cluster(ranks),
      request(asked),
      started(start),
      log(ranks.is_root() ? Log(asked.on_message) : Log()),
      stop(asked.stop) {
  cluster.together([&] {
    Options::Given given = options_in(request.options, nullptr);
    options = take_run_options(given);
  });
}

void Context::find_devices() {
  std::string own;
  cluster.together([&] { nlohmann::json::to_cbor(nlohmann::json(look_around(options.devices)), own); });
  placement = {.reduction = "mpi"};
  for (const std::string& view : cluster.all_gather(own))
    placement.views.push_back(nlohmann::json::from_cbor(view).get<RankView>());
  placement.workers = place_workers(placement.views);
}

}  // namespace furrow
