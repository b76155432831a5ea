#include "furrow/parallel.hpp"

#include <sys/mman.h>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <system_error>
#include <thread>

#include "base/host.hpp"

namespace furrow {

// Threads are started for each call: a pool's would outlive it, in a program that may have its own.
void for_each_block(u64 count, const std::function<void(u64 begin, u64 end)>& work, u64 block_size) {
  const u64 blocks = (count + block_size - 1) / block_size;
  const auto do_block = [&](u64 block) { work(block * block_size, lesser(count, (block + 1) * block_size)); };
  if (blocks == 0) return;
  if (blocks == 1) return do_block(0);

  std::atomic<u64> next = 0;
  std::mutex mutex;
  u64 failed_block = blocks;
  std::exception_ptr failure;
  // Blocks are taken in order, so all below a failed one are under way, and will end.
  const auto take_blocks = [&] {
    for (u64 block = next++; block < blocks; block = next++) {
      try {
        do_block(block);
      } catch (...) {
        next = blocks;
        const std::lock_guard lock(mutex);
        if (block < failed_block) {
          failed_block = block;
          failure = std::current_exception();
        }
      }
    }
  };
  {
    const u64 threads = lesser<u64>(blocks, allowed_cores().size());
    std::vector<std::jthread> others;
    others.reserve(threads);
    try {
      while (others.size() + 1 < threads) others.emplace_back(take_blocks);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
      // Under a limit on threads, those that did start do all the work.
    }
    take_blocks();
  }
  if (failure) std::rethrow_exception(failure);
}

void for_each_block_in_order(u64 count, const std::function<InOrder(u64 begin, u64 end)>& work,
                             u64 block_size) {
  std::mutex mutex;
  std::condition_variable turn_has_moved;
  u64 turn = 0;
  u64 first_failed = count;
  // A thread waits for its turn, so no more blocks are held than there are threads.
  const auto do_block = [&](u64 begin, u64 end) {
    try {
      const InOrder rest = work(begin, end);
      std::unique_lock lock(mutex);
      turn_has_moved.wait(lock, [&] { return turn == begin || first_failed < begin; });
      if (turn != begin) return;
      lock.unlock();
      rest();
      lock.lock();
      turn = end;
    } catch (...) {
      const std::lock_guard lock(mutex);
      first_failed = lesser(first_failed, begin);
      turn_has_moved.notify_all();
      throw;
    }
    turn_has_moved.notify_all();
  };
  for_each_block(count, do_block, block_size);
}

void touch_pages(void* unused, std::size_t bytes) {
  constexpr std::size_t page = 1 << 12;
  constexpr std::size_t huge_page = 1 << 21;
  if (bytes < 2 * huge_page) return;
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(unused) % huge_page;
  char* const first = static_cast<char*>(unused) + lead;
  // Huge pages are also given back far sooner. A kernel that has none ignores this.
  madvise(first, (bytes - lead) / huge_page * huge_page, MADV_HUGEPAGE);
  const auto touch = [&](u64 begin, u64 end) {
    for (u64 at = begin; at < end; at += page) static_cast<volatile char*>(first)[at] = 0;
  };
  for_each_block(bytes - lead, touch, huge_page);
}

}  // namespace furrow
