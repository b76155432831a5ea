#include "cluster/cluster.hpp"

#include <spdlog/fmt/fmt.h>

#include <array>
#include <future>
#include <numeric>

#include "cluster/lifeline.hpp"
#include "cluster/mpi.hpp"
#include "furrow/error.hpp"
#include "report/log.hpp"

namespace furrow {
namespace {

/// Ranks of one host need shared memory alone, and Open MPI's search for networks takes as long as a small
/// job.
void skip_network_search() {
  const std::optional<std::string> ranks = environment("OMPI_COMM_WORLD_SIZE");
  if (!ranks || ranks != environment("OMPI_COMM_WORLD_LOCAL_SIZE") || environment("OMPI_MCA_pml") ||
      environment("OMPI_MCA_btl"))
    return;
  setenv("OMPI_MCA_pml", "ob1", 0);         // NOLINT(concurrency-mt-unsafe): no other thread has started.
  setenv("OMPI_MCA_btl", "self,vader", 0);  // NOLINT(concurrency-mt-unsafe)
}

}  // namespace

Cluster::Cluster(const std::optional<Launcher>& launcher) {
  if (launcher) {
    skip_network_search();
    // Calls are serialised, but at that level Open MPI up to 4.1.6 and 5.0.3 tells UCX of one thread only.
    int threading = 0;
    mpi::call("MPI_Init_thread", MPI_Init_thread, nullptr, nullptr, MPI_THREAD_MULTIPLE, &threading);
    uses_mpi_ = true;
    mpi::call("MPI_Comm_set_errhandler", MPI_Comm_set_errhandler, MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    mpi::call("MPI_Comm_rank", MPI_Comm_rank, MPI_COMM_WORLD, &rank_);
    mpi::call("MPI_Comm_size", MPI_Comm_size, MPI_COMM_WORLD, &size_);
    if (threading < MPI_THREAD_SERIALIZED)
      throw std::runtime_error("this MPI library does not support threads");
    if (launcher->tasks != 0 && launcher->tasks != size_) {
      // Each task would do the whole job alone.
      if (launcher->task == 0) {
        print_error(
            fmt::format("the launcher started {} tasks, but MPI joined {}; use the mpirun that furrow was "
                        "built with, or srun --mpi=pmix",
                        launcher->tasks, size_));
      }
      MPI_Finalize();
      std::exit(exit_bad_input);  // NOLINT(concurrency-mt-unsafe)
    }
  }
  lifeline_ = std::make_unique<Lifeline>(rank_, size_ == 1 ? std::vector{host_name()} : gather_hosts());
}

/// MPI may start on a network that carries nothing, and the lifeline cannot watch the exchange that it needs.
std::vector<std::string> Cluster::gather_hosts() {
  std::future hosts = std::async(std::launch::async, [this] { return all_gather(host_name()); });
  for (int second = 0; second < Lifeline::first_patience + Lifeline::turn_of(rank_); ++second) {
    if (hosts.wait_for(std::chrono::seconds(1)) == std::future_status::ready) return hosts.get();
  }
  print_error(located(fmt::format("MPI's first messages did not arrive in {} s; check which network it uses",
                                  Lifeline::first_patience)));
  hurry_mpirun();
  std::_Exit(exit_failed);
}

Cluster::~Cluster() {
  lifeline_.reset();
  if (uses_mpi_) MPI_Finalize();
}

std::string Cluster::mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  mpi::call("MPI_Get_library_version", MPI_Get_library_version, text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

std::string Cluster::located(const std::string& message) const {
  return fmt::format("{}, rank {}: {}", host_name(), rank_, message);
}

void Cluster::together(const std::function<void()>& step) {
  ExitCode code = exit_complete;
  std::string message;
  try {
    step();
  } catch (const InputError& error) {
    code = exit_bad_input;
    message = error.what();
  } catch (const std::bad_alloc&) {
    code = exit_failed;
    message = located("out of memory; give each rank more, or split the job");
  } catch (const std::exception& error) {
    code = exit_failed;
    message = located(error.what());
  }

  int first_failed = code == exit_complete ? size_ : rank_;
  if (size_ > 1) {
    mpi::complete("MPI_Iallreduce", MPI_Iallreduce, MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN,
                  MPI_COMM_WORLD);
  }
  if (first_failed == size_) return;
  broadcast_value(code, first_failed);
  broadcast(message, first_failed);
  throw SharedFailure(message, code);
}

void Cluster::on_root(const std::function<void()>& step) {
  together([&] {
    if (is_root()) step();
  });
}

void Cluster::set_watchdog(double seconds) { lifeline_->set_patience(seconds); }

void Cluster::abandon(const std::string& message) { lifeline_->abandon(located(message)); }

void Cluster::on_abandon(std::function<void(const std::string&)> handler) {
  lifeline_->on_abandon(std::move(handler));
}

void Cluster::broadcast_bytes(std::span<std::byte> bytes, int from) const {
  if (size_ == 1 || bytes.empty()) return;
  mpi::transfer(bytes.size(), "MPI_Ibcast", MPI_Ibcast, bytes.data(), mpi::count_of(bytes.size()), MPI_BYTE,
                from, MPI_COMM_WORLD);
}

void Cluster::all_gather_bytes(const void* own, void* all, std::span<const std::size_t> starts,
                               std::size_t item_bytes) const {
  if (size_ == 1) {
    if (starts.back() > 0) std::memcpy(all, own, starts.back() * item_bytes);
    return;
  }
  std::vector<int> counts;
  std::vector<int> offsets;
  for (std::size_t rank = 0; rank + 1 < starts.size(); ++rank) {
    offsets.push_back(mpi::count_of(starts[rank] * item_bytes));
    counts.push_back(mpi::count_of((starts[rank + 1] - starts[rank]) * item_bytes));
  }
  // A non-blocking all-gather may take a step, and so a sleep, for each rank. These two take few.
  mpi::transfer(starts.back() * item_bytes, "MPI_Igatherv", MPI_Igatherv, own,
                counts[static_cast<std::size_t>(rank_)], MPI_BYTE, all, counts.data(), offsets.data(),
                MPI_BYTE, 0, MPI_COMM_WORLD);
  broadcast_bytes({static_cast<std::byte*>(all), starts.back() * item_bytes}, 0);
}

std::vector<std::string> Cluster::all_gather(const std::string& own) {
  std::vector<std::size_t> starts(static_cast<std::size_t>(size_) + 1);
  std::iota(starts.begin(), starts.end(), 0);
  const std::vector<std::size_t> lengths = all_gather(std::vector{own.size()}, starts);
  std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
  const std::vector<char> joined = all_gather(std::vector(own.begin(), own.end()), starts);

  std::vector<std::string> all;
  for (std::size_t rank = 0; rank < lengths.size(); ++rank)
    all.emplace_back(joined.data() + starts[rank], lengths[rank]);
  return all;
}

void Cluster::climb_to_root(const std::function<void(int)>& receive,
                            const std::function<void(int)>& send) const {
  for (int gap = 1; gap < size_; gap *= 2) {
    if ((rank_ & gap) != 0) return send(rank_ - gap);
    if (rank_ + gap < size_) receive(rank_ + gap);
  }
}

void Cluster::barrier() {  // NOLINT(readability-make-member-function-const)
  if (size_ > 1) mpi::complete("MPI_Ibarrier", MPI_Ibarrier, MPI_COMM_WORLD);
}

void Cluster::send_bytes(std::span<const std::byte> bytes, int to) {
  mpi::transfer(bytes.size(), "MPI_Isend", MPI_Isend, bytes.data(), mpi::count_of(bytes.size()), MPI_BYTE, to,
                0, MPI_COMM_WORLD);
}

void Cluster::receive_bytes(std::span<std::byte> bytes, int from) {
  mpi::transfer(bytes.size(), "MPI_Irecv", MPI_Irecv, bytes.data(), mpi::count_of(bytes.size()), MPI_BYTE,
                from, 0, MPI_COMM_WORLD);
}

}  // namespace furrow
