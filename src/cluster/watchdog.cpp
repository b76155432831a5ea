#include "cluster/watchdog.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <utility>

#include "base/clock.hpp"
#include "base/host.hpp"

namespace furrow {
namespace {

constexpr double tick = 0.05;
constexpr double beats_per_patience = 8;
/// How long a rank with a fault waits for rank 0 to print it, before printing it itself.
constexpr Seconds root_grace{8};

const std::string no_text;

/// For a last message, which MPI may read at any later time.
const std::string& for_good(const std::string& text) { return *new std::string(text); }

}  // namespace

Watchdog::Watchdog(mpi::Link& link, int rank, std::vector<std::string> hosts, bool allows_threads,
                   std::function<void(const Fatal&)> on_fatal)
    : link_(link), on_fatal_(std::move(on_fatal)), rank_(rank), hosts_(std::move(hosts)) {
  if (!allows_threads) return;
  if (rank != 0) peers_.push_back({0});
  for (int other = 1; rank == 0 && other < std::ssize(hosts_); ++other) peers_.push_back({other});
  if (peers_.empty()) return;
  thread_ = std::thread([this] {
    try {
      keep_watch();
    } catch (const std::exception& error) {
      leave({fmt::format("{}, rank {}: {}", host_name(), rank_, error.what())});
    }
  });
}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(closing_mutex_);
    closing_ = true;
  }
  closing_changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Watchdog::set_patience(double seconds) { patience_ = seconds; }

void Watchdog::on_abandon(std::function<void(const std::string&)> handler) {
  const std::lock_guard lock(handler_mutex_);
  handler_ = std::move(handler);
}

/// The others say goodbye first and rank 0 answers last, so that no heartbeat is left unreceived.
void Watchdog::keep_watch() {
  // Time passes only while this thread runs, so a job that was suspended whole blames nobody when it wakes.
  double now = 0;
  double last_beat = 0;
  double patience = patience_;
  bool closing = false;
  bool said_goodbye = false;
  while (!link_.is_cut()) {
    receive_all(now);
    const bool all_left =
        std::all_of(peers_.begin(), peers_.end(), [](const Peer& peer) { return peer.said_goodbye; });
    if (closing && (rank_ != 0 || all_left) && !std::exchange(said_goodbye, true))
      tell_peers(goodbye_tag, no_text);
    if (said_goodbye && all_left) return;

    if (patience != patience_) {
      patience = patience_;
      for (Peer& peer : peers_) peer.last_heard = now;
    }
    if (!said_goodbye && now - last_beat >= patience / beats_per_patience) {
      tell_peers(beat_tag, no_text);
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

void Watchdog::receive_all(double now) {
  for (const Tag tag : {fault_tag, leave_tag, goodbye_tag, beat_tag}) {
    while (true) {
      int found = 0;
      MPI_Status status{};
      mpi::call("MPI_Iprobe", MPI_Iprobe, MPI_ANY_SOURCE, tag, link_.communicator, &found, &status);
      if (found == 0) break;
      int length = 0;
      mpi::call("MPI_Get_count", MPI_Get_count, &status, MPI_CHAR, &length);
      std::string text(static_cast<std::size_t>(length), ' ');
      link_.transfer(0, "MPI_Irecv", MPI_Irecv, text.data(), length, MPI_CHAR, status.MPI_SOURCE, tag);

      if (tag == fault_tag || tag == leave_tag) return leave({text, tag == leave_tag});
      Peer& peer = peers_[rank_ == 0 ? static_cast<std::size_t>(status.MPI_SOURCE - 1) : 0];
      peer.last_heard = now;
      peer.said_goodbye = peer.said_goodbye || tag == goodbye_tag;
    }
  }
}

void Watchdog::check_silence(double now, double patience) {
  for (const Peer& peer : peers_) {
    if (peer.said_goodbye || now - peer.last_heard < patience + turn_of(rank_)) continue;
    const std::string& host = hosts_[static_cast<std::size_t>(peer.rank)];
    leave(
        {.message = fmt::format("{}, rank {}: no answer for {:g} s (--watchdog)", host, peer.rank, patience),
         .host_is_lost = host != host_name()});
  }
}

/// Does not wait, since the peer may be gone. `text` must outlive the message.
void Watchdog::post(int to, Tag tag, const std::string& text) const {
  MPI_Request request = MPI_REQUEST_NULL;
  mpi::call("MPI_Isend", MPI_Isend, text.data(), mpi::count_of(text.size()), MPI_CHAR, to, tag,
            link_.communicator, &request);
  mpi::call("MPI_Request_free", MPI_Request_free, &request);
}

void Watchdog::tell_peers(Tag tag, const std::string& text) const {
  for (const Peer& peer : peers_) post(peer.rank, tag, text);
}

void Watchdog::abandon(const std::string& message) {
  if (rank_ != 0 && !peers_.empty() && !link_.is_cut()) {
    try {
      post(0, fault_tag, for_good(message));
      const Clock::time_point posted = Clock::now();
      mpi::poll_until([&] { return link_.is_cut() || Clock::now() - posted > root_grace; });
    } catch (const std::exception&) {
      // MPI is what has failed.
    }
  }
  leave({message});
  link_.check();
  throw ClusterError(message);
}

void Watchdog::leave(const Fatal& fatal) {
  const std::lock_guard lock(handler_mutex_);
  if (link_.is_cut()) return;
  if (handler_) handler_(fatal.message);
  try {
    if (rank_ == 0) tell_peers(leave_tag, for_good(fatal.message));
  } catch (const std::exception&) {
    // The launcher, or their own watchdogs, will end them.
  }
  if (on_fatal_) on_fatal_(fatal);
  link_.cut(fatal.message);
}

}  // namespace furrow
