// The ranks of a run. A process that runs alone is a cluster of one, and never starts MPI.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "furrow/run.hpp"

namespace furrow {

/// A failure that every rank knows of, so that they can leave in step.
class SharedFailure : public std::runtime_error {
 public:
  SharedFailure(const std::string& message, bool is_of_input)
      : std::runtime_error(message), is_of_input_(is_of_input) {}
  /// Whether it began as an InputError.
  [[nodiscard]] bool is_of_input() const { return is_of_input_; }

 private:
  bool is_of_input_;
};

/// A fault that the ranks cannot agree on in step.
struct Fatal {
  std::string message;
  bool is_echo = false;  ///< Rank 0 has it too, and speaks for all.
  bool host_is_lost = false;
};

class Watchdog;
namespace mpi {
class Link;
}

class Cluster {
 public:
  /// Without ranks it is this process alone. Any thread may call `on_fatal`, which a program can use to end
  /// itself even from within a stuck call. Without it, each call of the cluster then throws ClusterError.
  explicit Cluster(std::optional<Communicator> ranks = {}, std::function<void(const Fatal&)> on_fatal = {});
  ~Cluster();
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  static std::string mpi_version();

  /// With this rank and its host.
  [[nodiscard]] std::string located(const std::string& message) const;

  /// Runs `step`, which makes no call of the cluster. If it throws on any rank, all throw a SharedFailure.
  void together(const std::function<void()>& step);
  /// The same, for a step of rank 0's alone.
  void on_root(const std::function<void()>& step);

  /// A rank that is silent for this many seconds ends the run.
  void set_watchdog(double seconds);
  /// Whether it has an `on_fatal`.
  [[nodiscard]] bool ends_its_process() const { return ends_its_process_; }
  /// Throws ClusterError if the run has been abandoned.
  void check() const;
  /// Ends the run for a fault that the ranks cannot agree on in step, as when one is stuck in a collective.
  [[noreturn]] void abandon(const std::string& message);
  /// Rank 0 calls `handler` with the message before an abandoned run ends, on any thread.
  void on_abandon(std::function<void(const std::string&)> handler);

  template <class T>
  void broadcast_value(T& value, int from = 0) {
    broadcast_bytes(std::as_writable_bytes(std::span(&value, 1)), from);
  }

  /// For a string, or a vector of plain values.
  template <class Container>
  void broadcast(Container& values, int from = 0) {
    u64 count = values.size();
    broadcast_value(count, from);
    values.resize(count);
    broadcast_bytes(std::as_writable_bytes(std::span(values)), from);
  }

  /// Joins every rank's values. `starts` says where each rank's begin, and ends with their number.
  template <class T>
  std::vector<T> all_gather(const std::vector<T>& own, std::span<const std::size_t> starts) {
    std::vector<T> all(starts.back());
    all_gather_bytes(own.data(), all.data(), starts, sizeof(T));
    return all;
  }

  std::vector<std::string> all_gather(const std::string& own);
  void barrier() const;

  /// Walks a binary tree. A rank receives from its children, the lowest ranks first, and then sends to its
  /// parent.
  void climb_to_root(const std::function<void(int from)>& receive,
                     const std::function<void(int to)>& send) const;

  template <class T>
  void send(const std::vector<T>& values, int to) {
    const u64 count = values.size();
    send_bytes(std::as_bytes(std::span(&count, 1)), to);
    send_bytes(std::as_bytes(std::span(values)), to);
  }

  template <class T>
  std::vector<T> receive(int from) {
    u64 count = 0;
    receive_bytes(std::as_writable_bytes(std::span(&count, 1)), from);
    std::vector<T> values(count);
    receive_bytes(std::as_writable_bytes(std::span(values)), from);
    return values;
  }

 private:
  void meet_in_time(const std::function<void()>& meet,
                    const std::function<void(const Fatal&)>& on_fatal) const;
  void broadcast_bytes(std::span<std::byte> bytes, int from) const;
  void all_gather_bytes(const void* own, void* all, std::span<const std::size_t> starts,
                        std::size_t item_bytes) const;
  void send_bytes(std::span<const std::byte> bytes, int to) const;
  void receive_bytes(std::span<std::byte> bytes, int from) const;

  int rank_ = 0;
  int size_ = 1;
  bool ends_its_process_;
  std::unique_ptr<mpi::Link> link_;
  std::unique_ptr<Watchdog> watchdog_;
};

}  // namespace furrow
