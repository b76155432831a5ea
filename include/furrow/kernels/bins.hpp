// Enters values in the tallies of histograms and quantiles.
//
// The threads of a GPU's block add to a window: 32-bit words in their shared memory, which stand for some of
// the tally's until the block has done its units. What the window lacks goes straight to the tally.
#pragma once

#include "furrow/kernels/form_launch.hpp"
#include "furrow/kernels/tallies.hpp"

namespace furrow::detail {

/// Where a thread's collectors put their values.
struct Room {
  u64* tally;
  u32* window;
  bool has_window;  ///< Not on a CPU, nor where the block's first unit is of another tally.
  u64* scratch;
  u64 scratch_words;  ///< For each lane.
};

/// The samples that a thread has under way.
inline constexpr u32 thread_lanes = on_gpu ? 1 : cpu_lanes;

/// What a collector held when the function returned, for each place.
struct HeldValues {
  Array<u32, thread_lanes> is_held;  ///< 0 or 1.
  Array<double, thread_lanes> xs;
  Array<double, thread_lanes> weights;
};

/// Returns what was there.
FURROW_INLINE u32 add_to_window([[maybe_unused]] u32* word, [[maybe_unused]] u32 amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(word, amount);
#else
  return 0;
#endif
}

/// Returns what the tally must get because the window's word has wrapped.
FURROW_INLINE u64 add_with_carry(u32* word, i32 amount) {
  const u64 sum = add_to_window(word, static_cast<u32>(amount)) + static_cast<u64>(i64{amount});
  return sum >> 32 << 32;
}

/// An error over samples needs each sample's total in each bin, before it is squared. The bin that a sample
/// last added to has its total here. Any others are in the sample's scratch, after a bit for each bin.
template <bool Weighted>
class HistogramBins {
 public:
  FURROW_INLINE static u64 scratch_words(u64 bins) { return blocks_for(bins, 64) + bins; }

  FURROW_INLINE void open(const CollectorPlan& plan, const Room& room) {
    plan_ = plan;
    tally_ = {room.tally + plan.first_word};
    window_ = room.window + plan.first_window;
    window_words_ = room.has_window ? plan.window_words : 0;
    scratch_ = room.scratch + plan.first_scratch;
    scratch_words_ = room.scratch_words;
    for (u32 lane = 0; lane < thread_lanes; ++lane) samples_.items[lane] = {};
  }

  FURROW_INLINE void take(u32 lane, double x, double weight) {
    if (!is_inside(x)) {
      if (x != x) fault_ = FaultCause::collected_nan;
      return;
    }
    const u32 bin = bin_of(x);
    Sample& sample = samples_.items[lane];
    if (!sample.has_bin) ++open_samples_;
    if (sample.has_bin && sample.bin != bin) spill(lane);
    sample.total = sample.has_bin && sample.bin == bin ? sample.total + weight : weight;
    sample.bin = bin;
    sample.has_bin = true;
  }

  FURROW_INLINE void end_sample(u32 lane) {
    Sample& sample = samples_.items[lane];
    if (sample.has_bin) --open_samples_;
    if (sample.has_spilled) {
      spill(lane);
      const u64* marks = scratch_ + lane * scratch_words_;
      for (u32 half = 0; half < 2 * mark_words(); ++half) {
        for (auto left = static_cast<u32>(marks[half / 2] >> half % 2 * 32); left != 0; left &= left - 1) {
          const u32 bin = half * 32 + lowest_bit(left);
          enter(bin, bits_as<double>(marks[mark_words() + bin]));
        }
      }
    } else if (sample.has_bin) {
      enter(sample.bin, sample.total);
    }
    sample = {};
  }

  /// Whether count_all may stand for `take` and `end_sample`, given that each value is its sample's last.
  [[nodiscard]] FURROW_INLINE bool can_count(bool are_last) const { return are_last && open_samples_ == 0; }

  /// For a CPU, which finds the words in vector registers. The values have a weight of 1, and are no NaNs.
  FURROW_INLINE void count_all(const HeldValues& held, u32 places) const {
    // Adding 0 for an empty place would have each wait for the last, since all have one bin.
    u32 count = 0;
    for (u32 place = 0; place < places; ++place) count += held.is_held.items[place];
    Array<double, thread_lanes> gathered;
    for (u32 place = 0, next = 0; count < places && next < count; next += held.is_held.items[place++])
      gathered.items[next] = held.xs.items[place];
    const double* const xs = count < places ? gathered.items : held.xs.items;
    Array<u32, thread_lanes> words;
    Array<u32, thread_lanes> amounts;
    for (u32 place = 0; place < count; ++place) {
      const double x = xs[place];
      words.items[place] = bin_of(lesser(greater(x, plan_.low), plan_.high));
      amounts.items[place] = is_inside(x) ? 1 : 0;
    }
    u64* const tally = tally_.words;
    for (u32 place = 0; place < count; ++place) tally[words.items[place]] += amounts.items[place];
  }

  [[nodiscard]] FURROW_INLINE u32 fault() const { return fault_; }

  /// Each of the block's threads does its share.
  FURROW_INLINE static void empty_window(const CollectorPlan& plan, const u32* window, SharedTally tally,
                                         u32 thread, u32 threads) {
    for (u32 word = thread; word < plan.window_words; word += threads) tally.add(word, window[word]);
  }

 private:
  using Tally = HistogramTally<Weighted>;

  struct Sample {
    u32 bin = 0;
    bool has_bin = false;
    bool has_spilled = false;
    double total = 1;  ///< Where no other can occur, the compiler then drops the code for others.
  };

  [[nodiscard]] FURROW_INLINE u32 bins() const { return static_cast<u32>(plan_.bins); }
  [[nodiscard]] FURROW_INLINE u32 mark_words() const { return (bins() + 63) / 64; }

  [[nodiscard]] FURROW_INLINE bool is_inside(double x) const {
    const bool is_above = x >= plan_.low;
    const bool is_below = x < plan_.high;
    return is_above && is_below;
  }
  [[nodiscard]] FURROW_INLINE u32 bin_of(double x) const {
    return lesser(static_cast<u32>(static_cast<i32>((x - plan_.low) * plan_.bins_per_width)), bins() - 1);
  }

  FURROW_INLINE void spill(u32 lane) {
    Sample& sample = samples_.items[lane];
    u64* marks = scratch_ + lane * scratch_words_;
    if (!sample.has_spilled) {
      for (u32 word = 0; word < mark_words(); ++word) marks[word] = 0;
    }
    sample.has_spilled = true;
    const u64 mark = u64{1} << sample.bin % 64;
    u64& total = marks[mark_words() + sample.bin];
    total = bits_as<u64>((marks[sample.bin / 64] & mark) != 0 ? bits_as<double>(total) + sample.total
                                                              : sample.total);
    marks[sample.bin / 64] |= mark;
  }

  FURROW_INLINE void enter(u32 bin, double total) {
    if (total == 1) {
      // A block has 2^20 samples at most, so this word cannot wrap.
      if (on_gpu && bin < window_words_) {
        add_to_window(window_ + bin, 1);
      } else {
        tally_.add(bin, 1);
      }
    } else if (Tally::Sums::holds(total)) {
      Tally::Sums::split(total, [&](u32 limb, u32 amount) FURROW_INLINE_LAMBDA {
        add((Tally::first_sum + limb) * bins() + bin, static_cast<i32>(total < 0 ? 0 - amount : amount));
      });
      Tally::Squares::split(total * total, [&](u32 limb, u32 amount) FURROW_INLINE_LAMBDA {
        add((Tally::first_square + limb) * bins() + bin, static_cast<i32>(amount));
      });
    } else {
      fault_ = FaultCause::histogram_weight;
    }
  }

  FURROW_INLINE void add(u32 word, i32 amount) {
    tally_.add(word, on_gpu && word < window_words_ ? add_with_carry(window_ + word, amount)
                                                    : static_cast<u64>(i64{amount}));
  }

  CollectorPlan plan_;
  SharedTally tally_{};
  u32* window_ = nullptr;
  u32 window_words_ = 0;
  u32 fault_ = 0;
  u32 open_samples_ = 0;  ///< Those that have a bin.
  u64* scratch_ = nullptr;
  u64 scratch_words_ = 0;
  Array<Sample, thread_lanes> samples_;
};

/// The window has room for a few rows of bins. The first rows that the block meets get it, and those are the
/// likely ones.
struct QuantileWindow {
  /// An entry is 0, or `claimed`, or (row + 1) << 16 | where in the window the row's bins are.
  static constexpr u32 entries = 256;
  static constexpr u32 claimed = 1;
  static constexpr u32 rows_taken = entries;  ///< The word that counts them.
  static constexpr u32 first_bin = rows_taken + 1;

  /// Neighbouring octaves of both signs, and of neighbouring limbs, get different entries.
  FURROW_INLINE static u32 entry_of(u32 row) { return (2 * row + row / 2048 * 37) % entries; }
};

template <bool Weighted>
class QuantileBins {
 public:
  FURROW_INLINE void open(const CollectorPlan& plan, const Room& room) {
    octaves_ = plan.octaves;
    tally_ = {room.tally + plan.first_word};
    window_ = room.window + plan.first_window;
    window_words_ = plan.window_words;
    // With 1,024 threads in a block, no count can then wrap.
    adds_left_ = room.has_window && plan.window_words > 0 ? (1 << 22) - 1 : 0;
  }

  FURROW_INLINE void take(u32 /*lane*/, double x, double weight) {
    const u32 key = Tally::key_of(x);
    if (x != x) {
      fault_ = FaultCause::collected_nan;
    } else if (!Weighted) {
      add(key / Tally::bins, key % Tally::bins, 1);
    } else if (weight >= 0 && Tally::Weights::holds(weight)) {
      Tally::Weights::split(weight, [&](u32 limb, u32 amount) FURROW_INLINE_LAMBDA {
        add(limb * Tally::all_octaves + key / Tally::bins, key % Tally::bins, amount);
      });
    } else {
      fault_ = FaultCause::quantile_weight;
    }
  }

  FURROW_INLINE void end_sample(u32 /*lane*/) {}

  // As in HistogramBins.

  FURROW_INLINE static bool can_count(bool /*are_last*/) { return true; }

  FURROW_INLINE void count_all(const HeldValues& held, u32 count) const {
    Array<u32, thread_lanes> rows;
    Array<u32, thread_lanes> words;
    Array<u32, thread_lanes> amounts;
    for (u32 place = 0; place < count; ++place) {
      const u32 key = Tally::key_of(held.xs.items[place]);
      const u32 row = key / Tally::bins;
      const u32 is_held = held.is_held.items[place];
      rows.items[place] = row;
      words.items[place] = Tally::first_bin(row, octaves_) + key % Tally::bins;
      amounts.items[place] = Tally::has_bins(row) ? is_held : 0;
    }
    u64* const tally = tally_.words;
    for (u32 place = 0; place < count; ++place) {
      tally[rows.items[place]] += held.is_held.items[place];
      tally[words.items[place]] += amounts.items[place];
    }
  }

  [[nodiscard]] FURROW_INLINE u32 fault() const { return fault_; }

  /// Each of the block's warps does its share of the rows.
  FURROW_INLINE static void empty_window(const CollectorPlan& plan, const u32* window, SharedTally tally,
                                         u32 thread, u32 threads) {
    if (plan.window_words == 0) return;
    for (u32 place = thread / Warp::size; place < QuantileWindow::entries; place += threads / Warp::size) {
      const u32 entry = window[place];
      if (entry <= QuantileWindow::claimed) continue;
      const u32 row = (entry >> 16) - 1;
      const SharedTally bins = tally.from(Tally::first_bin(row, plan.octaves));
      u64 total = 0;
      for (u32 bin = Warp::member(); bin < Tally::bins; bin += Warp::size) {
        const u32 amount = window[(entry & 0xffff) + bin];
        if (Tally::has_bins(row)) bins.add(bin, amount);
        total += amount;
      }
      tally.add(row, Warp::sum_in_first(total));
    }
  }

 private:
  using Tally = QuantileTally<Weighted>;

  FURROW_INLINE void add(u32 row, u32 bin, u32 amount) {
    u64 rest = amount;
#ifdef __CUDA_ARCH__
    if (adds_left_ != 0) {
      --adds_left_;
      u32* const place = window_ + QuantileWindow::entry_of(row);
      const u32 entry = *static_cast<volatile u32*>(place);
      if (entry >> 16 == row + 1) {
        u32* const word = window_ + (entry & 0xffff) + bin;
        if (!Weighted) return static_cast<void>(add_to_window(word, 1));
        rest = add_with_carry(word, static_cast<i32>(amount));
        if (rest == 0) return;
      } else if (entry == 0 && atomicCAS(place, 0, QuantileWindow::claimed) == 0) {
        const u32 first =
            QuantileWindow::first_bin + atomicAdd(window_ + QuantileWindow::rows_taken, 1) * Tally::bins;
        if (first + Tally::bins <= window_words_) atomicExch(place, (row + 1) << 16 | first);
      }
    }
#endif
    tally_.add(row, rest);
    if (Tally::has_bins(row)) tally_.add(Tally::first_bin(row, octaves_) + bin, rest);
  }

  u32 octaves_ = 0;
  SharedTally tally_{};
  u32* window_ = nullptr;
  u32 window_words_ = 0;
  u32 adds_left_ = 0;  ///< That this thread may still make in the window.
  u32 fault_ = 0;
};

}  // namespace furrow::detail
