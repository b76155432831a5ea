// What the kernel of a form is given.
#pragma once

#include "furrow/function.hpp"
#include "furrow/piece.hpp"

namespace furrow {
namespace detail {

/// Units that start at one item and double, up to 2^Doublings. Heavy items need short units, if a few are to
/// keep all workers busy; light ones need long units; and the bytes need units that depend on the job alone.
template <u64 Doublings, u64 Alike>
struct GrowingUnits {
  /// So many units have each size, and twice as many the first. Each size thus doubles the items so far.
  static constexpr u64 alike = Alike;
  static constexpr u64 largest = u64{1} << Doublings;

  /// It wraps to 0 at 2^64.
  FURROW_INLINE static constexpr u64 items_before(u64 unit) {
    const u64 doublings = lesser(greater<u64>(unit / alike, 1) - 1, Doublings);
    return (unit - doublings * alike) << doublings;
  }

  FURROW_INLINE static constexpr u64 unit_of(u64 item) {
    u64 doublings = 0;
    while (doublings < Doublings && item >> doublings >= 2 * alike) ++doublings;
    return (item >> doublings) + doublings * alike;
  }

  FURROW_INLINE static constexpr u64 units_for(u64 items) { return unit_of(items - 1) + 1; }

  /// In `units` units from `first`, of a job that has `items`.
  FURROW_INLINE static constexpr u64 items_in(u64 first, u64 units, u64 items) {
    return lesser(items_before(first + units) - 1, items - 1) + 1 - items_before(first);
  }
};

// A job's longest units are enough to keep a GPU busy, with a thread for a unit of samples and a warp for one
// of indices.
using SampleUnits = GrowingUnits<10, 32768>;
using IndexUnits = GrowingUnits<12, 4096>;

/// The most samples or indices that a CPU thread has under way, each in a lane.
inline constexpr u32 cpu_lanes = 256;

/// A fault as RecordSink::report_fault takes it. Of several, the one in the first group and item is highest.
struct FaultCause {
  /// Those of the forms themselves. The function's own codes come before.
  enum Code : u32 { collected_nan = Fault::last_code + 1, histogram_weight, quantile_weight, nan_score };
  static constexpr u64 most_groups = 1 << 16;
  static constexpr u64 unknown_item = 0xffffffff;

  u64 group;
  u64 item;
  u32 code;

  [[nodiscard]] FURROW_INLINE u64 packed() const {
    return ~(group << 32 | lesser(item, u64{unknown_item})) << 16 | code;
  }
  FURROW_INLINE static FaultCause of(u64 packed) {
    return {~packed >> 48, ~packed >> 16 & unknown_item, static_cast<u32>(packed & 0xffff)};
  }
};

struct CpuStreams;

}  // namespace detail

/// The pointers are to the device's memory.
struct FormLaunch {
  // As in Launch.
  u64 units;
  u64 piece_count;
  Piece first_piece;
  const Piece* device_pieces;
  u64* tallies;
  RecordSink records;

  const void* functions;  ///< One for each group.
  u64 items;              ///< The samples of each group, or the indices.

  struct Sampling {
    u64 key;
    /// For each group and value. Sums are taken about these, so that a small spread about a large mean keeps
    /// its digits.
    const double* pivots;
    u64 mean_copies;  ///< A power of two. See MeanTally.
    u64* scratch;     ///< For each GPU thread or CPU lane, with no set content.
    u64 scratch_words;
    u32 window_words;  ///< Of a GPU block's shared memory.
    /// Makes random words for a CPU's lanes. It is the library's, so that a kernel builds quickly.
    void (*draw)(detail::CpuStreams& streams, u32 count, bool is_first);
    /// Also the library's. Moves the entries of the samples that go on to the front, and returns their
    /// number.
    u32 (*compact)(const u32* has_ended, u32 count, u64* const* columns, u32 column_count);
    double* first_values;  ///< If it is set, a CPU puts the first sample's values there, and sums nothing.
  } sampling;

  struct Indexing {
    u64 start;
    const u64* list;  ///< In place of `start`, if it is set.
    u64 flip;         ///< A record has the index xor this, so that signed ones sort as such.
  } indexing;

  /// For the host.
  [[nodiscard]] FURROW_INLINE const Piece& piece(u64 place) const {
    return place == 0 ? first_piece : device_pieces[place];
  }
};

namespace detail {

template <class Function>
struct MembersOf {
  using Type = Members<>;
};

template <class Type>
inline constexpr bool lists_members = false;
template <auto... Pointers>
inline constexpr bool lists_members<Members<Pointers...>> = true;

template <class Function>
requires lists_members<typename Function::Members>
struct MembersOf<Function> {
  using Type = typename Function::Members;
};

FURROW_INLINE u32 take_code(Fault& fault) { return fault.take(); }

template <CollectorKind Kind>
FURROW_INLINE u32 take_code(Collector<Kind>& /*collector*/) {
  return 0;
}

FURROW_INLINE bool is_raised(const Fault& fault) { return fault.raised(); }

template <CollectorKind Kind>
FURROW_INLINE bool is_raised(const Collector<Kind>& /*collector*/) {
  return false;
}

/// Such a function fills some of its own members from the others, on each thread before its first call.
template <class Function>
concept HasInvariants = requires(Function function) {
  function.fill_invariants();
};

/// A thread's own function. It is a copy, which stays in registers, unless it is large and nothing in it
/// changes.
template <class Function, class Listed = typename MembersOf<Function>::Type,
          bool IsLarge = (sizeof(Function) > 128 && !HasInvariants<Function>)>
struct OwnFunction;

template <class Function, auto... Pointers, bool IsLarge>
struct OwnFunction<Function, Members<Pointers...>, IsLarge> {
  Function function;

  FURROW_INLINE OwnFunction(const FormLaunch& launch, u64 group)
      : function(static_cast<const Function*>(launch.functions)[group]) {
    if constexpr (HasInvariants<Function>) function.fill_invariants();
    take_fault();
  }

  [[nodiscard]] FURROW_INLINE bool has_raised() const { return (is_raised(function.*Pointers) || ...); }

  /// The code that it has raised since the last call, or 0.
  FURROW_INLINE u32 take_fault() {
    u32 code = 0;
    ((code = greater(code, take_code(function.*Pointers))), ...);
    return code;
  }
};

template <class Function>
struct OwnFunction<Function, Members<>, true> {
  const Function& function;

  FURROW_INLINE OwnFunction(const FormLaunch& launch, u64 group)
      : function(static_cast<const Function*>(launch.functions)[group]) {}

  FURROW_INLINE static bool has_raised() { return false; }
  FURROW_INLINE static u32 take_fault() { return 0; }
};

/// For decltype alone.
template <class T>
FURROW_INLINE T& some();

}  // namespace detail
}  // namespace furrow
