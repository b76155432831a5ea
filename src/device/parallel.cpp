#include "furrow/parallel.hpp"

#include <atomic>
#include <mutex>
#include <system_error>
#include <thread>

#include "device/devices.hpp"

namespace furrow {
namespace {

thread_local bool is_within_block = false;

}  // namespace

// Threads are started for each call: a pool's would outlive it, in a program that may have its own.
void for_each_block(u64 count, const std::function<void(u64 begin, u64 end)>& work, u64 block_size) {
  const u64 blocks = (count + block_size - 1) / block_size;
  const auto do_block = [&](u64 block) { work(block * block_size, lesser(count, (block + 1) * block_size)); };
  if (blocks <= 1 || is_within_block) {
    for (u64 block = 0; block < blocks; ++block) do_block(block);
    return;
  }

  std::atomic<u64> next = 0;
  std::mutex mutex;
  u64 failed_block = blocks;
  std::exception_ptr failure;
  // Blocks are taken in order, so all below a failed one are under way, and will end.
  const auto take_blocks = [&] {
    is_within_block = true;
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
    is_within_block = false;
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

}  // namespace furrow
