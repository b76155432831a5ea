#include "report/history.hpp"

#include <spdlog/fmt/fmt.h>

#include <boost/algorithm/string/join.hpp>
#include <set>

#include "base/format.hpp"
#include "cluster/reducer.hpp"

namespace furrow {
namespace {

/// The checkpoint must not grow with the run's length.
constexpr std::size_t most_attempts_kept = 50;

Json versions() {
  Json versions = {{"furrow", FURROW_VERSION}, {"mpi", Cluster::mpi_version()}};
  if (!cuda_version().empty()) versions["cuda"] = cuda_version();
  if (!nccl_version().empty()) versions["nccl"] = nccl_version();
  return versions;
}

}  // namespace

History::History(Json stored) : state_(std::move(stored)) {
  if (state_.is_null()) {
    state_ = {{"compute_seconds", 0.0},
              {"attempt_count", 0},
              {"device_kinds", Json::array()},
              {"attempts", Json::array()}};
  }
  earlier_seconds_ = state_.at("compute_seconds");
}

void History::add_attempt(Json attempt) {
  Json& attempts = state_["attempts"];
  if (attempts.size() == most_attempts_kept) attempts.erase(0);
  attempts.push_back(std::move(attempt));
}

void History::add_device_kind(const Json& name) {
  Json& kinds = state_["device_kinds"];
  if (std::find(kinds.begin(), kinds.end(), name) == kinds.end()) kinds.push_back(name);
}

void History::begin_attempt(const Placement& placement) {
  Json& attempts = state_["attempts"];
  if (!attempts.empty() && attempts.back().at("outcome") == "running")
    attempts.back()["outcome"] = "interrupted";
  add_attempt({{"started", timestamp()},
               {"outcome", "running"},
               {"ranks", placement.views.size()},
               {"devices", placement.describe_devices()},
               {"units", "0"},
               {"compute_seconds", 0.0}});
  state_["attempt_count"] = state_.at("attempt_count").get<u64>() + 1;

  std::set<std::string> hosts;
  Json workers = Json::array();
  for (std::size_t rank = 0; rank < placement.views.size(); ++rank) {
    hosts.insert(placement.views[rank].host);
    for (const DeviceSpec& device : placement.workers[rank]) {
      workers.push_back({{"number", placement.first_device_number + std::ssize(workers)},
                         {"rank", rank},
                         {"host", placement.views[rank].host},
                         {"device", device.label()},
                         {"name", device.name}});
      add_device_kind(device.name);
      timeline_.add_worker(fmt::format("rank {}, {}", rank, device.is_gpu() ? device.label() : "CPU"));
    }
  }
  worker_totals_.assign(workers.size(), {});
  state_.erase("rate");
  state_.update({{"updated", timestamp()},
                 {"ranks", placement.views.size()},
                 {"hosts", hosts},
                 {"devices", placement.describe_devices()},
                 {"reduction", placement.reduction},
                 {"versions", versions()},
                 {"workers", std::move(workers)}});
}

void History::add_round(std::span<const WorkReport> reports, double seconds) {
  for (std::size_t worker = 0; worker < reports.size(); ++worker) {
    worker_totals_[worker].units += reports[worker].units;
    worker_totals_[worker].seconds += reports[worker].seconds;
    worker_totals_[worker].items += reports[worker].items;
    attempt_units_ += reports[worker].units;
    attempt_items_ += reports[worker].items;
  }
  timeline_.add_round(reports, seconds);
  state_["attempts"].back().update({{"units", json_of(attempt_units_)}, {"compute_seconds", seconds}});
  state_.update({{"compute_seconds", earlier_seconds_ + seconds},
                 {"updated", timestamp()},
                 {"rate", attempt_items_ / seconds}});
}

void History::end_attempt(const std::string& outcome) {
  if (!worker_totals_.empty()) state_["attempts"].back()["outcome"] = outcome;
}

void History::absorb(const Json& stored) {
  for (const Json& attempt : stored.at("attempts")) add_attempt(attempt);
  for (const Json& kind : stored.at("device_kinds")) add_device_kind(kind);
  if (stored.contains("notes")) state_["notes"].update(stored.at("notes"));
  earlier_seconds_ += stored.at("compute_seconds").get<double>();
  state_.update(
      {{"compute_seconds", earlier_seconds_},
       {"attempt_count", state_.at("attempt_count").get<u64>() + stored.at("attempt_count").get<u64>()},
       {"updated", timestamp()},
       {"devices", boost::join(state_.at("device_kinds").get<std::vector<std::string>>(), ", ")}});
}

std::vector<SurveyedDevice> History::surveyed_devices() const {
  std::vector<SurveyedDevice> devices;
  for (const Json& worker : state_.value("workers", Json::array())) {
    devices.push_back({worker.at("number"), worker.at("rank"), worker.at("host"), worker.at("name")});
  }
  return devices;
}

Json History::stored() const {
  Json state = state_;
  if (!worker_totals_.empty()) state["timeline"] = timeline_.stored();
  for (std::size_t worker = 0; worker < worker_totals_.size(); ++worker) {
    const WorkReport& total = worker_totals_[worker];
    const double rate = total.units == 0 ? 0 : total.items / total.seconds;
    state["workers"][worker].update(
        {{"units", json_of(total.units)}, {"busy_seconds", total.seconds}, {"rate", rate}});
  }
  return state;
}

}  // namespace furrow
