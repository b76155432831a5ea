#include "cluster/lifeline.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <utility>

#include "cluster/cluster.hpp"
#include "cluster/launcher.hpp"
#include "cluster/mpi.hpp"
#include "report/log.hpp"
#include "run/clock.hpp"

namespace furrow {
namespace {

constexpr double tick = 0.05;
constexpr double beats_per_patience = 8;
/// How long a rank with a fault waits for rank 0 to print it, before printing it itself.
constexpr Seconds root_grace{8};

/// Does not wait, since the peer may be gone. `text` must outlive the message.
void post(int to, int tag, const std::string& text) {
  MPI_Request request = MPI_REQUEST_NULL;
  mpi::call("MPI_Isend", MPI_Isend, text.data(), mpi::count_of(text.size()), MPI_CHAR, to, tag,
            MPI_COMM_WORLD, &request);
  mpi::call("MPI_Request_free", MPI_Request_free, &request);
}

}  // namespace

Lifeline::Lifeline(int rank, std::vector<std::string> hosts) : rank_(rank), hosts_(std::move(hosts)) {
  if (rank != 0) peers_.push_back({0});
  for (int other = 1; rank == 0 && other < std::ssize(hosts_); ++other) peers_.push_back({other});
  if (peers_.empty()) return;
  thread_ = std::thread([this] {
    try {
      keep_watch();
    } catch (const std::exception& error) {
      leave(fmt::format("{}, rank {}: {}", hosts_[static_cast<std::size_t>(rank_)], rank_, error.what()));
    }
  });
}

Lifeline::~Lifeline() {
  {
    const std::lock_guard lock(closing_mutex_);
    closing_ = true;
  }
  closing_changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Lifeline::set_patience(double seconds) { patience_ = seconds; }

void Lifeline::on_abandon(std::function<void(const std::string&)> handler) {
  const std::lock_guard lock(handler_mutex_);
  handler_ = std::move(handler);
}

/// The others say goodbye first and rank 0 answers last, so that no heartbeat is left unreceived.
void Lifeline::keep_watch() {
  // Time passes only while this thread runs, so a job that was suspended whole blames nobody when it wakes.
  double now = 0;
  double last_beat = 0;
  double patience = patience_;
  bool closing = false;
  bool said_goodbye = false;
  while (true) {
    receive_all(now);
    const bool all_left =
        std::all_of(peers_.begin(), peers_.end(), [](const Peer& peer) { return peer.said_goodbye; });
    if (closing && (rank_ != 0 || all_left) && !std::exchange(said_goodbye, true)) tell_peers(goodbye_tag);
    if (said_goodbye && all_left) return;

    if (patience != patience_) {
      patience = patience_;
      for (Peer& peer : peers_) peer.last_heard = now;
    }
    if (!said_goodbye && now - last_beat >= patience / beats_per_patience) {
      tell_peers(beat_tag);
      last_beat = now;
    }
    check_silence(now, patience);

    const Clock::time_point before = Clock::now();
    std::unique_lock lock(closing_mutex_);
    closing_changed_.wait_for(lock, Seconds(closing ? tick / 50 : tick), [&] { return closing_ != closing; });
    closing = closing_;
    now += std::min(seconds_since(before), 2 * tick);
  }
}

void Lifeline::receive_all(double now) {
  for (const Tag tag : {fault_tag, leave_tag, goodbye_tag, beat_tag}) {
    while (true) {
      int found = 0;
      MPI_Status status{};
      mpi::call("MPI_Iprobe", MPI_Iprobe, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &found, &status);
      if (found == 0) break;
      int length = 0;
      mpi::call("MPI_Get_count", MPI_Get_count, &status, MPI_CHAR, &length);
      std::string text(static_cast<std::size_t>(length), ' ');
      mpi::complete("MPI_Irecv", MPI_Irecv, text.data(), length, MPI_CHAR, status.MPI_SOURCE, tag,
                    MPI_COMM_WORLD);

      if (tag == fault_tag) leave(text);
      if (tag == leave_tag) std::_Exit(exit_failed);
      Peer& peer = peers_[rank_ == 0 ? static_cast<std::size_t>(status.MPI_SOURCE - 1) : 0];
      peer.last_heard = now;
      peer.said_goodbye = peer.said_goodbye || tag == goodbye_tag;
    }
  }
}

void Lifeline::check_silence(double now, double patience) {
  for (const Peer& peer : peers_) {
    if (peer.said_goodbye || now - peer.last_heard < patience + turn_of(rank_)) continue;
    const std::string& host = hosts_[static_cast<std::size_t>(peer.rank)];
    leave(fmt::format("{}, rank {}: no answer for {:g} s (--watchdog)", host, peer.rank, patience),
          host != host_name());
  }
}

void Lifeline::tell_peers(Tag tag) const {
  static const std::string nothing;
  for (const Peer& peer : peers_) post(peer.rank, tag, nothing);
}

void Lifeline::abandon(const std::string& message) {
  if (rank_ != 0) {
    try {
      post(0, fault_tag, message);
      std::this_thread::sleep_for(root_grace);
    } catch (const std::exception&) {
      // MPI is what has failed.
    }
  }
  leave(message);
}

void Lifeline::leave(const std::string& message, bool host_is_lost) {
  handler_mutex_.lock();  // For good: a second thread that comes here waits for the exit.
  print_error(message);
  if (handler_) handler_(message);
  try {
    if (rank_ == 0) tell_peers(leave_tag);
  } catch (const std::exception&) {
    // The launcher, or their own watchdogs, will end them.
  }
  if (host_is_lost) hurry_mpirun();
  std::_Exit(exit_failed);
}

}  // namespace furrow
