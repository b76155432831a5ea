#include "cluster/cluster.hpp"

#include <spdlog/fmt/fmt.h>

#include <array>
#include <future>
#include <numeric>

#include "base/host.hpp"
#include "cluster/mpi.hpp"
#include "cluster/watchdog.hpp"

namespace furrow {
namespace {

/// MPI would end the program for any of these mistakes.
MPI_Comm usable(Communicator ranks) {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  if (has_started == 0 || has_ended != 0)
    throw InputError(
        "the request has a communicator, but MPI is not running; call between MPI_Init and MPI_Finalize");
  MPI_Comm communicator = MPI_Comm_f2c(static_cast<MPI_Fint>(ranks.handle));
  if (communicator == MPI_COMM_NULL)
    throw InputError(
        "the request's communicator is MPI_COMM_NULL; only the ranks that are in it make the call");
  int joins_two_groups = 0;
  mpi::call("MPI_Comm_test_inter", MPI_Comm_test_inter, communicator, &joins_two_groups);
  if (joins_two_groups != 0)
    throw InputError(
        "the request's communicator is an intercommunicator; join its groups with MPI_Intercomm_merge");
  return communicator;
}

}  // namespace

Cluster::Cluster(std::optional<Communicator> ranks, std::function<void(const Fatal&)> on_fatal)
    : ends_its_process_(on_fatal != nullptr), link_(std::make_unique<mpi::Link>()) {
  std::vector<std::string> hosts = {host_name()};
  int threading = MPI_THREAD_SINGLE;
  if (ranks) {
    MPI_Comm borrowed = usable(*ranks);
    mpi::call("MPI_Comm_rank", MPI_Comm_rank, borrowed, &rank_);
    mpi::call("MPI_Comm_size", MPI_Comm_size, borrowed, &size_);
    mpi::call("MPI_Query_thread", MPI_Query_thread, &threading);
    const auto meet = [&] {
      MPI_Request request = MPI_REQUEST_NULL;
      mpi::call("MPI_Comm_idup", MPI_Comm_idup, borrowed, &link_->communicator, &request);
      mpi::wait(request, "MPI_Comm_idup", 0, [] {});
      mpi::call("MPI_Comm_set_errhandler", MPI_Comm_set_errhandler, link_->communicator, MPI_ERRORS_RETURN);
      hosts = all_gather(host_name());
    };
    // A program's own ranks may come to a call hours apart.
    if (size_ > 1 && on_fatal && threading >= MPI_THREAD_SERIALIZED) {
      meet_in_time(meet, on_fatal);
    } else if (size_ > 1) {
      meet();
    }
  }
  // A program that is not furrow's own may call MPI while the watchdog does, as from a callback.
  const bool allows_threads = threading >= (ends_its_process_ ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE);
  watchdog_ =
      std::make_unique<Watchdog>(*link_, rank_, std::move(hosts), allows_threads, std::move(on_fatal));
}

/// MPI may start on a network that carries nothing, and the watchdog cannot watch the exchange that it needs.
void Cluster::meet_in_time(const std::function<void()>& meet,
                           const std::function<void(const Fatal&)>& on_fatal) const {
  std::future met = std::async(std::launch::async, meet);
  for (int second = 0; second < Watchdog::first_patience + Watchdog::turn_of(rank_); ++second) {
    if (met.wait_for(std::chrono::seconds(1)) == std::future_status::ready) return met.get();
  }
  on_fatal({.message = located(
                fmt::format("MPI's first messages did not arrive in {} s; check which network it uses",
                            Watchdog::first_patience)),
            .host_is_lost = true});
  met.get();
}

Cluster::~Cluster() {
  watchdog_.reset();
  if (link_->communicator != MPI_COMM_NULL && !link_->is_cut()) MPI_Comm_free(&link_->communicator);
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
  enum class Fault : char { none, input, other };
  Fault fault = Fault::none;
  std::string message;
  try {
    step();
  } catch (const ClusterError&) {
    throw;
  } catch (const InputError& error) {
    fault = Fault::input;
    message = error.what();
  } catch (const std::bad_alloc&) {
    fault = Fault::other;
    message = located("out of memory; give each rank more, or split the job");
  } catch (const std::exception& error) {
    fault = Fault::other;
    message = located(error.what());
  } catch (...) {
    fault = Fault::other;
    message = located("something was thrown that is no std::exception");
  }

  int first_failed = fault == Fault::none ? size_ : rank_;
  if (size_ > 1) {
    link_->transfer(0, "MPI_Iallreduce", MPI_Iallreduce, MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN);
  }
  if (first_failed == size_) return;
  broadcast_value(fault, first_failed);
  broadcast(message, first_failed);
  throw SharedFailure(message, fault == Fault::input);
}

void Cluster::on_root(const std::function<void()>& step) {
  together([&] {
    if (is_root()) step();
  });
}

void Cluster::set_watchdog(double seconds) { watchdog_->set_patience(seconds); }

void Cluster::abandon(const std::string& message) { watchdog_->abandon(located(message)); }

void Cluster::on_abandon(std::function<void(const std::string&)> handler) {
  watchdog_->on_abandon(std::move(handler));
}

void Cluster::broadcast_bytes(std::span<std::byte> bytes, int from) const {
  if (size_ == 1 || bytes.empty()) return;
  link_->transfer(bytes.size(), "MPI_Ibcast", MPI_Ibcast, bytes.data(), mpi::count_of(bytes.size()), MPI_BYTE,
                  from);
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
  link_->transfer(starts.back() * item_bytes, "MPI_Igatherv", MPI_Igatherv, own,
                  counts[static_cast<std::size_t>(rank_)], MPI_BYTE, all, counts.data(), offsets.data(),
                  MPI_BYTE, 0);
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

void Cluster::check() const { link_->check(); }

void Cluster::barrier() const {
  if (size_ > 1) link_->transfer(0, "MPI_Ibarrier", MPI_Ibarrier);
}

void Cluster::send_bytes(std::span<const std::byte> bytes, int to) const {
  link_->transfer(bytes.size(), "MPI_Isend", MPI_Isend, bytes.data(), mpi::count_of(bytes.size()), MPI_BYTE,
                  to, 0);
}

void Cluster::receive_bytes(std::span<std::byte> bytes, int from) const {
  link_->transfer(bytes.size(), "MPI_Irecv", MPI_Irecv, bytes.data(), mpi::count_of(bytes.size()), MPI_BYTE,
                  from, 0);
}

}  // namespace furrow
