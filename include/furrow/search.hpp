// A job that lists the 64-bit indices for which a predicate holds. docs/tutorial.md shows its use.
#pragma once

#include "furrow/job.hpp"

namespace furrow {
namespace detail {

struct SearchRange {
  enum Word { tested, matches, tally_words };
  static constexpr u32 indices_per_unit = 4096;

  u64 start;
  u64 count;
};

template <class Predicate>
struct SearchKernel {
  static constexpr int tally_words = SearchRange::tally_words;
  /// Neighbouring indices tend to take the same branches and to read the same memory.
  static constexpr bool by_warp = true;

  Predicate predicate;
  SearchRange range;

  FURROW_INLINE void operator()(Unit unit, u64* tally, const RecordSink& records) const {
    const u64 before = unit.index * SearchRange::indices_per_unit;
    const auto count = static_cast<u32>(lesser<u64>(range.count - before, SearchRange::indices_per_unit));
    for (u32 offset = Warp::member(); offset < count; offset += Warp::size) {
      const u64 index = range.start + before + offset;
      if (!predicate(index)) continue;
      ++tally[SearchRange::matches];
      records.emit({index});
    }
    if (Warp::member() == 0) tally[SearchRange::tested] += count;
  }
};

/// What the job needs of its predicate, without its type.
struct SearchPredicate {
  /// Reads the options, and returns the predicate for the host.
  std::function<std::function<bool(u64)>(Options&)> read;
  std::function<Kernel(Options&, Device&, SearchRange)> load;
};

JobType search_job(JobType type, SearchPredicate predicate);

}  // namespace detail

/// Completes `type` as a job with the options --start, --count and --max-results.
///
/// make(Options&) returns the predicate: a trivially copyable object whose const FURROW_INLINE operator()
/// takes a u64 and returns a bool. `make` is called once to check the options, and then for each device.
template <class Make>
JobType search(JobType type, Make make) {
  using Body = detail::SearchKernel<std::invoke_result_t<Make, Options&>>;
  const auto load = [make](Options& options, Device& device, detail::SearchRange range) {
    return device.bind(Body{make(options), range});
  };
  const auto read = [make](Options& options) {
    return [matches = make(options)](u64 index) { return static_cast<bool>(matches(index)); };
  };
  const detail::SearchPredicate predicate{read, load};
  return detail::search_job(std::move(type), predicate);
}

}  // namespace furrow
