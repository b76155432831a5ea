// A thread on each rank that exchanges heartbeats with rank 0, and carries faults past a stuck collective.
#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "cluster/cluster.hpp"
#include "cluster/mpi.hpp"

namespace furrow {

class Watchdog {
 public:
  /// Seconds of silence that end a run before its options are read.
  static constexpr int first_patience = 120;
  /// The seconds that a rank waits on top of its patience. The first rank to exit has the launcher kill the
  /// rest. Rank 0 goes first, so that it can write the summary, and rank 1 next, so that one speaks for all.
  static constexpr int turn_of(int rank) { return 2 * std::min(rank, 2); }

  /// `hosts` has each rank's. It watches nobody unless MPI `allows_threads`.
  Watchdog(mpi::Link& link, int rank, std::vector<std::string> hosts, bool allows_threads,
           std::function<void(const Fatal&)> on_fatal);
  /// Waits until every rank has come this far.
  ~Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

  void set_patience(double seconds);
  void on_abandon(std::function<void(const std::string&)> handler);

  /// Tells rank 0, which tells the others, without a collective. Throws ClusterError.
  [[noreturn]] void abandon(const std::string& message);

 private:
  /// Tag 0 is the cluster's own.
  enum Tag : int { beat_tag = 1, goodbye_tag, fault_tag, leave_tag };

  struct Peer {
    int rank;
    double last_heard = 0;
    bool said_goodbye = false;
  };

  void keep_watch();
  void receive_all(double now);
  void check_silence(double now, double patience);
  void tell_peers(Tag tag, const std::string& text) const;
  void post(int to, Tag tag, const std::string& text) const;
  void leave(const Fatal& fatal);

  mpi::Link& link_;
  std::function<void(const Fatal&)> on_fatal_;
  int rank_;
  std::vector<std::string> hosts_;
  std::vector<Peer> peers_;  // For rank 0 all the others, and for the others rank 0.
  std::atomic<double> patience_ = first_patience;

  std::mutex handler_mutex_;
  std::function<void(const std::string&)> handler_;

  std::mutex closing_mutex_;
  std::condition_variable closing_changed_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace furrow
