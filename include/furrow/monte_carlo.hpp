// A job that estimates the means of a function of random numbers. docs/tutorial.md shows its use.
#pragma once

#include "furrow/job.hpp"
#include "furrow/random.hpp"

namespace furrow {
namespace detail {

/// A sum of any finite doubles, with no rounding. Word k counts units of 2^(16 k - 1075), and has room for
/// 2^47 terms.
struct ExactSum {
  static constexpr int limb_bits = 16;
  static constexpr int lowest_exponent = -1075;
  static constexpr u64 words = 2048 / limb_bits + 4;

  FURROW_INLINE static void add(double term, SharedTally tally) {
    const u64 bits = bits_as<u64>(term);
    const u64 exponent = bits >> 52 & 0x7ff;
    const u64 fraction = bits << 12 >> 12;
    const u64 digits = exponent == 0 ? 2 * fraction : fraction | u64{1} << 52;
    const u64 shift = exponent % limb_bits;
    for (u64 limb = 0; limb < 5; ++limb) {
      const u64 part = (limb == 0 ? digits << shift : digits >> (limb * limb_bits - shift - 1) >> 1) & 0xffff;
      tally.add(exponent / limb_bits + limb, term < 0 ? -part : part);
    }
  }
};

/// The tally comes in copies, so that a GPU's threads do not all wait for one word.
struct MeanTally {
  static constexpr u64 copies = 8;
  static constexpr u32 samples_per_unit = 1024;
  static constexpr u64 samples = 0;

  FURROW_INLINE static constexpr u64 sum(u64 value) { return 1 + 2 * value * ExactSum::words; }
  FURROW_INLINE static constexpr u64 squares(u64 value) { return sum(value) + ExactSum::words; }
  FURROW_INLINE static constexpr u64 copy_words(u64 values) { return sum(values); }
};

/// For each of the four words of a Philox draw, its value in each lane of a batch.
using LaneWords = Array<Array<u32, cpu_batch>, 4>;

/// Draw 0 of the lanes from `first`, on a CPU that has AVX2.
void first_words_by_avx2(u64 key, u64 first, LaneWords& words);

/// The streams of a batch of samples on a CPU. Their first words are made ahead, in vector registers, which a
/// function with branches would leave idle.
class LaneStarts {
 public:
  FURROW_INLINE LaneStarts(u64 key, u64 first) : key_(key), first_(first) {
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
    if (instruction_set() == InstructionSet::avx2) {
      first_words_by_avx2(key, first, words_);
      return;
    }
#endif
    for (int lane = 0; lane < cpu_batch; ++lane) {
      const RandomWords words = philox(key, first + static_cast<u64>(lane), 0);
      FURROW_UNROLL
      for (int word = 0; word < 4; ++word) words_[word][lane] = words[word];
    }
  }

  [[nodiscard]] FURROW_INLINE Random stream(u32 index) const {
    const auto lane = static_cast<int>(index);
    return {key_, first_ + index, {words_[0][lane], words_[1][lane], words_[2][lane], words_[3][lane]}};
  }

 private:
  u64 key_;
  u64 first_;
  LaneWords words_;
};

struct Sampling {
  u64 key;
  u64 samples;
  /// Sums are taken about the first sample, so that a small spread about a large mean keeps its digits.
  std::vector<double> pivots;
};

FURROW_INLINE Array<double, 1> as_array(double value) { return {value}; }

template <int Size>
FURROW_INLINE Array<double, Size> as_array(const Array<double, Size>& values) {
  return values;
}

template <class Function>
struct MeanKernel {
  using Values = decltype(as_array(std::declval<const Function&>()(std::declval<Random&>())));
  static constexpr int size = sizeof(Values) / sizeof(double);

  Function function;
  u64 key;
  u64 samples = 0;
  Values pivots{};

  [[nodiscard]] FURROW_INLINE Values sample(Random random) const { return as_array(function(random)); }

  FURROW_INLINE void operator()(Unit unit, SharedTally all, const RecordSink& records) const {
    const u64 first = unit.index * MeanTally::samples_per_unit;
    const auto count = static_cast<u32>(lesser<u64>(samples - first, MeanTally::samples_per_unit));
    Values sums{};
    Values squares{};
    const auto add = [&](const Values& values) FURROW_INLINE_LAMBDA {
      FURROW_UNROLL
      for (int value = 0; value < size; ++value) {
        const double gap = values[value] - pivots[value];
        sums[value] += gap;
        squares[value] = fma(gap, gap, squares[value]);
      }
    };
    if constexpr (on_gpu) {
      for (u64 lane = first; lane != first + count; ++lane) add(sample({key, lane}));
    } else {
      for (u32 done = 0; done < count; done += cpu_batch) {
        const LaneStarts lanes(key, first + done);
        for_each_in_order(
            lesser<u32>(count - done, cpu_batch),
            [&](u32 index) FURROW_INLINE_LAMBDA { return sample(lanes.stream(index)); }, add);
      }
    }
    const SharedTally tally = all.from(unit.index % MeanTally::copies * MeanTally::copy_words(size));
    tally.add(MeanTally::samples, count);
    FURROW_UNROLL
    for (int value = 0; value < size; ++value) {
      if (!(squares[value] < 1e308)) return records.report_fault();
      ExactSum::add(sums[value], tally.from(MeanTally::sum(static_cast<u64>(value))));
      ExactSum::add(squares[value], tally.from(MeanTally::squares(static_cast<u64>(value))));
    }
  }
};

/// What the job needs of its function, without its type.
struct MeanFunction {
  std::size_t values;
  /// Reads the options, and returns what computes the first sample on the host.
  std::function<std::function<std::vector<double>()>(Options&, u64 key)> read;
  std::function<Kernel(Options&, Device&, const Sampling&)> load;
};

JobType monte_carlo_job(JobType type, std::vector<std::string> names, MeanFunction function);

}  // namespace detail

/// Completes `type` as a job with the options --samples and --seed, and a result for each of `names`.
///
/// make(Options&) returns the function: a trivially copyable object whose const FURROW_INLINE operator()
/// takes a Random& and returns a double, or an Array of one for each name. `make` is called once to check the
/// options, and then for each device.
template <class Make>
JobType monte_carlo(JobType type, std::vector<std::string> names, Make make) {
  using Body = detail::MeanKernel<std::invoke_result_t<Make, Options&>>;
  const auto read = [make](Options& options, u64 key) {
    return [body = Body{make(options), key}] {
      const typename Body::Values values = body.sample({body.key, 0});
      return std::vector<double>(values.items, values.items + Body::size);
    };
  };
  const auto load = [make](Options& options, Device& device, const detail::Sampling& sampling) {
    Body body{make(options), sampling.key, sampling.samples};
    memcpy(body.pivots.items, sampling.pivots.data(), sizeof body.pivots);
    return device.bind(body);
  };
  const detail::MeanFunction function{Body::size, read, load};
  return detail::monte_carlo_job(std::move(type), std::move(names), function);
}

}  // namespace furrow
