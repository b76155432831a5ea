#include "rngtest/counter.hpp"

#include <map>

#include "rngtest/order.hpp"
#include "rngtest/source.hpp"

namespace furrow::jobs::rngtest {
namespace {

class Counter {
 public:
  Counter(const Suite& suite, Device& device)
      : suite_(suite),
        device_(device),
        file_(suite.file.empty() ? nullptr : device.upload<u32>(suite.file)),
        values_(device.allocate<u64>(Suite::block_values)),
        other_words_(device.allocate<u32>(Suite::block_values)) {}

  void count(const Launch& launch, Unit unit) {
    const Case& tested = suite_.cases[unit.group];
    const u64 first = unit.index * suite_.unit_length(tested);
    const u64 end = lesser(first + suite_.unit_length(tested), suite_.stream_length(tested));
    source(tested, Neighbour::none).seek(tested, first);
    for (const Neighbour neighbour : neighbours(tested)) source(tested, neighbour).seek(tested, first);

    for (u64 place = first; place < end; place += suite_.block_length(tested)) {
      const Block block{launch, tested, unit.group, place,
                        static_cast<u32>(lesser(suite_.block_length(tested), end - place))};
      source(tested, Neighbour::none).read(launch, block.padded_length(), values_);
      tested.tests_order() ? count_order(block) : count_values(block);
    }
  }

 private:
  struct Block {
    const Launch& launch;
    const Case& tested;
    u64 group;
    u64 place;
    u32 length;

    [[nodiscard]] u32 padded_length() const { return (length + 3) / 4 * 4; }
  };

  [[nodiscard]] std::vector<Neighbour> neighbours(const Case& tested) const {
    if (!tested.tests_order() || file_ != nullptr) return {};
    if (tested.curand != nullptr) return {Neighbour::seed};
    return {Neighbour::seed, Neighbour::option};
  }

  Source& source(const Case& tested, Neighbour neighbour) {
    std::unique_ptr<Source>& made = sources_[{tested.engine, neighbour}];
    if (!made) made = make_source(suite_, tested, neighbour, device_, file_);
    return *made;
  }

  void count_values(const Block& block) const {
    const Case& tested = block.tested;
    const Values values{values_, tested.distribution.format, tested.is_quasi(),
                        tested.is_quasi() && tested.curand->has_wide_words ? 2U : 1U};
    const Histogram histogram = tested.distribution.histogram();
    const u64 dimensions = suite_.dimensions(tested);
    for (u32 done = 0; done < block.length;) {
      const u64 place = block.place + done;
      const auto count =
          static_cast<u32>(lesser<u64>(block.length - done, suite_.size - place % suite_.size));
      for (u32 dimension = 0; dimension < dimensions; ++dimension) {
        const u64 test = place / suite_.size * dimensions + dimension;
        count_cells(block.launch, count,
                    SortValues{values, dimension * block.padded_length() + done, histogram},
                    block.launch.tally_of(block.group) + test * Histogram::cells);
      }
      done += count;
    }
    if (suite_.plots && block.place == 0)
      for_each_index(block.launch, lesser<u64>(Suite::plotted_pairs, block.length / 2),
                     KeepPairs{values, block.group, block.launch.records});
  }

  void count_order(const Block& block) {
    const Launch& launch = block.launch;
    const auto* words = static_cast<const u32*>(values_);
    const u32 length = block.length;
    u64* tally = launch.tally_of(block.group);
    count_cells(launch, 4 * length, SortBytes{words}, tally + OrderTally::bytes);
    count_cells(launch, length / 2, SortPairs{words, words + 1, 2}, tally + OrderTally::pairs);
    count_cells(launch, length / 3, SortTriples{words}, tally + OrderTally::triples);
    count_cells(launch, length - lesser(length, SortGaps::cells), SortGaps{words}, tally + OrderTally::gaps);
    count_cells(launch, length, SortLags{words, length}, tally + OrderTally::lags);
    if (block.place < Birthdays::most_parties * Birthdays::party) {
      const u32 guests = length - length % Birthdays::party;
      for_each_index(launch, guests, SpaceBirthdays{words, other_words_});
      count_cells(launch, guests, SortSpacings{other_words_}, tally + OrderTally::spacings);
    }
    if (const Probes probes{length / Probes::count};
        block.place < Probes::most_words && probes.part_length >= Probes::least_part) {
      for_each_index(launch, Probes::count, TakeProbes{words, probes, other_words_});
      count_cells(launch, Probes::count * probes.part_length, SortRepeats{words, probes, other_words_},
                  tally + OrderTally::repeats);
    }
    for (const Neighbour neighbour : neighbours(block.tested)) {
      source(block.tested, neighbour).read(launch, block.padded_length(), other_words_);
      count_cells(launch, length, SortPairs{words, other_words_, 1},
                  tally + (neighbour == Neighbour::seed ? OrderTally::seeds : OrderTally::options));
    }
  }

  const Suite& suite_;
  Device& device_;
  const u32* file_;
  void* values_;
  u32* other_words_;
  std::map<std::pair<std::string, Neighbour>, std::unique_ptr<Source>> sources_;
};

}  // namespace

Kernel load_counter(const Suite& suite, Device& device) {
  return [counter = std::make_shared<Counter>(suite, device)](const Launch& launch) {
    launch.for_each_unit([&](Unit unit) { counter->count(launch, unit); });
  };
}

}  // namespace furrow::jobs::rngtest
