// Makes the mistake that its argument names, to show that the stand-in finds it. "none" makes no mistake.
#include <curand.h>
#include <mpi.h>
#ifdef STAND_IN_HAS_NCCL
#include <nccl.h>
#endif

#include <cstdio>
#include <string_view>
#include <thread>

#include "common/counting.hpp"
#include "device/cuda.hpp"

namespace {

using namespace furrow;

/// What a worker holds on one device.
struct Resources {
  explicit Resources(int gpu) {
    cudaSetDevice(gpu);
    stream = cuda::make_stream().release();
    event = cuda::make_event().release();
    word = cuda::allocate<u64>(1).release();
    pinned = cuda::allocate_pinned<u64>(1).release();
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
    curandSetStream(generator, stream);
  }

  cudaStream_t stream;
  cudaEvent_t event;
  u64* word;
  u64* pinned;
  curandGenerator_t generator = nullptr;
};

void add_seven(u64* word, cudaStream_t stream) {
  jobs::add_to_word({.threads = 32, .max_blocks = 1, .stream = stream}, word, 7);
}

void copy(u64* to, const u64* from, cudaStream_t stream, std::size_t words = 1) {
  cudaMemcpyAsync(to, from, words * sizeof(u64), cudaMemcpyDefault, stream);
}

void show(const u64* word) { std::printf("%llu\n", static_cast<unsigned long long>(*word)); }

#ifdef STAND_IN_HAS_NCCL
void connect_with_nccl() {
  int rank = 0;
  int size = 0;
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  ncclComm_t communicator = nullptr;
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  if (ncclCommInitRankConfig(&communicator, size, {}, rank, &config) != ncclSuccess)
    std::puts(ncclGetLastError(communicator));
  MPI_Finalize();
}
#endif

}  // namespace

int main(int /*argc*/, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::string_view mistake = argv[1];
  const Resources other(0);
  const Resources own(1);
  u64 on_host = 0;

  if (mistake == "no-device-set") std::thread([&] { add_seven(own.word, own.stream); }).join();
  if (mistake == "kernel-on-other-stream") add_seven(own.word, other.stream);
  if (mistake == "null-stream") cudaMemsetAsync(own.word, 0, sizeof(u64), nullptr);
  if (mistake == "kernel-with-other-memory") add_seven(other.word, own.stream);
  if (mistake == "kernel-with-host-memory") add_seven(&on_host, own.stream);
  if (mistake == "copy-of-other-memory") copy(own.pinned, other.word, own.stream);
  if (mistake == "copy-past-the-end") copy(own.pinned, own.word, own.stream, 2);
  if (mistake == "other-event") cudaEventRecord(other.event, own.stream);
  if (mistake == "other-generator") curandGenerate(other.generator, reinterpret_cast<u32*>(own.word), 2);
  if (mistake == "free-of-other-memory") cudaFree(other.word);
  if (mistake == "free-of-other-stream") cudaStreamDestroy(other.stream);
  if (mistake == "host-reads-device") show(own.word);
#ifdef STAND_IN_HAS_NCCL
  if (mistake == "ranks-share-a-gpu") connect_with_nccl();
#endif

  *own.pinned = 35;
  copy(own.word, own.pinned, own.stream);
  if (mistake == "write-before-wait") *own.pinned = 0;
  cudaStreamSynchronize(own.stream);
  add_seven(own.word, own.stream);
  cudaEventRecord(own.event, own.stream);
  copy(own.pinned, own.word, own.stream);
  if (mistake != "wait-for-too-little") cudaEventRecord(own.event, own.stream);
  if (mistake != "read-before-wait") cudaEventSynchronize(own.event);
  show(own.pinned);
}
