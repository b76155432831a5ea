#include "slime/ranking.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <stdexcept>

#include "furrow/memory.hpp"
#include "furrow/parallel.hpp"

namespace furrow::jobs::slime {
namespace {

/// What is kept of the poorest rank may be several times what is needed.
constexpr double bytes_per_pair = 5 * sizeof(Pair);
/// Short enough that a rank's devices end together.
constexpr std::chrono::milliseconds batch_time{50};

/// By the golden ratio, so that the first tiles lie all over the area. Its products with a unit fit 64 bits.
u64 stride_for(u64 tiles) {
  u64 stride = lesser<u64>(tiles, 1 << 25) * 618 / 1000;
  while (std::gcd(stride, tiles) != 1) ++stride;
  return stride;
}

void run_on_host(const RankKernel& body, u64 first, u64 count, std::span<u64> tally) {
  tally[0] = 0;
  launch_on_cpu(body, Launch{}.over({0, first}, count, tally.data()));
}

}  // namespace

Ranking::Ranking(Area area, u64 count) : count_(count), body_{area} {
  body_.stride = stride_for(body_.tiles());
  body_.room = RankKernel::tile_pairs;
  constexpr u32 words = RankKernel::table_words;
  table_.resize(32 * words);
  for (u32 sum = 0; sum < 32 * words; ++sum)
    table_[sum / 32] |= (is_even(low_state(sum)) ? 1U : 0U) << sum % 32;
  for (u32 shift = 1; shift < 32; ++shift) {
    for (u32 word = 0; word + 1 < words; ++word)
      table_[shift * words + word] = table_[word] >> shift | table_[word + 1] << (32 - shift);
  }
  body_.table = table_.data();
  body_.cells = farm_cells.items;
}

std::span<const Pair> Ranking::pairs(Device& device) {
  RankKernel body = body_;
  // A batch must fill a GPU, even where many of its pairs are kept.
  if (device.is_gpu()) body.room = std::clamp(count_ / 8, body.room, 8 * body.room);
  body.table = device.upload<u32>(table_);
  body.cells = device.upload<Cell>(farm_cells.items);
  help(body, [&](const RankKernel& own, u64 first, u64 count, std::span<u64> tally) {
    device.prepare(device.bind(own), {0, first}, count, tally);
  });
  return pairs_;
}

std::span<const Pair> Ranking::pairs() {
  // More than there are cores. Those that come late find nothing to do.
  constexpr u64 helpers = 1024;
  std::call_once(on_host_, [&] {
    for_each_block(
        helpers, [&](u64, u64) { help(body_, run_on_host); }, 1);
  });
  return pairs_;
}

void Ranking::help(RankKernel body, const RunTiles& run) {
  std::unique_lock lock(mutex_);
  try {
    while (pairs_.empty()) {
      if (has_failed_) throw std::runtime_error("another device has failed while ranking the pairs");
      if (tiles_taken_ == 0)
        require_memory(bytes_per_pair * static_cast<double>(count_), fmt::format("--effort {}", count_));
      if (tiles_taken_ < body.tiles()) {
        take_batches(body, run, lock);
      } else if (tiles_done_ < body.tiles()) {
        changed_.wait(lock);
      } else if (kept_from(least_) >= count_) {
        sort_kept();
      } else {  // The first tiles were richer than the rest.
        trusts_sample_ = false;
        tiles_taken_ = tiles_done_ = least_ = 0;
        kept_ = {};
      }
    }
  } catch (...) {
    if (!lock) lock.lock();
    has_failed_ = true;
    changed_.notify_all();
    throw;
  }
}

void Ranking::take_batches(RankKernel body, const RunTiles& run, std::unique_lock<std::mutex>& lock) {
  std::vector<u64> tally(1 + body.room);
  // This device's tiles. They stay its own if they give too many pairs for one batch.
  u64 first = 0;
  u64 end = 0;
  for (u64 batch = 1; !has_failed_ && (first < end || tiles_taken_ < body.tiles());) {
    if (first == end) {
      first = tiles_taken_;
      end = tiles_taken_ = lesser(first + batch, body.tiles());
    }
    const u64 tiles = lesser(batch, end - first);
    body.least = least_;
    lock.unlock();
    const auto start = std::chrono::steady_clock::now();
    run(body, first, tiles, tally);
    const bool was_brief = 2 * (std::chrono::steady_clock::now() - start) < batch_time;
    lock.lock();
    const u64 found = tally[0];
    if (found > body.room) {
      batch = greater<u64>(tiles / 2, 1);
      continue;
    }
    keep(std::span(tally).subspan(1, found), tiles);
    first += tiles;
    if (tiles == batch && was_brief && (2 * found < body.room || least_ > body.least)) batch *= 2;
  }
  changed_.notify_all();
}

void Ranking::keep(std::span<const u64> found, u64 tiles) {
  for (const u64 word : found) {
    if (const u32 even_chunks = Pair{word}.even_chunks(); even_chunks >= least_)
      kept_[even_chunks].push_back(word);
  }
  tiles_done_ += tiles;
  // Their share of the pairs that are wanted, with room for chance.
  const double share = static_cast<double>(tiles_done_) / static_cast<double>(body_.tiles());
  const u64 likely = static_cast<u64>(1.3 * share * static_cast<double>(count_)) + 20'000;
  const u64 wanted = trusts_sample_ ? lesser(count_, likely) : count_;
  while (kept_from(least_ + 1) >= wanted) kept_[least_++] = std::vector<u64>();
}

u64 Ranking::kept_from(u32 least) const {
  u64 count = 0;
  for (u32 even_chunks = least; even_chunks <= farm_chunks; ++even_chunks) count += kept_[even_chunks].size();
  return count;
}

/// Deals each rank out by its low bits, so that the cores can sort the heaps.
void Ranking::sort_kept() {
  constexpr u32 heap_bits = 10;
  constexpr u32 heaps = 1 << heap_bits;
  const auto heap_of = [](u64 word) { return Pair{word}.low() >> (low_bits - heap_bits); };
  std::vector<Pair> sorted;
  sorted.reserve(kept_from(least_));
  std::vector<u64> starts = {0};
  for (u32 even_chunks = farm_chunks; starts.back() < count_; --even_chunks) {
    const std::vector<u64> words = std::move(kept_[even_chunks]);
    std::vector<u64> next(heaps + 1);
    for (const u64 word : words) ++next[heap_of(word) + 1];
    next[0] = starts.back();
    std::partial_sum(next.begin(), next.end(), next.begin());
    // The heap in which the list ends is sorted whole, and the later ones are left out.
    u32 used = 0;
    while (used < heaps && starts.back() < count_) starts.push_back(next[++used]);
    sorted.resize(starts.back());
    for (const u64 word : words) {
      if (heap_of(word) < used) sorted[next[heap_of(word)]++] = {word};
    }
  }
  kept_ = {};
  for_each_block(
      starts.size() - 1,
      [&](u64 begin, u64 end) {
        for (u64 heap = begin; heap < end; ++heap)
          std::sort(sorted.data() + starts[heap], sorted.data() + starts[heap + 1],
                    [](Pair a, Pair b) { return a.word < b.word; });
      },
      16);
  sorted.resize(count_);
  pairs_ = std::move(sorted);
}

}  // namespace furrow::jobs::slime
