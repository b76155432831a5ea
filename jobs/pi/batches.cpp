#include "pi/batches.hpp"

namespace furrow::jobs {
namespace {

// A GPU's batch must dwarf the cost of a launch; a CPU's fits its cache.
constexpr u64 gpu_batch = u64{1} << 24;
constexpr u64 cpu_batch = u64{1} << 16;

}  // namespace

Batches::Batches(const CurandEngine& engine, u64 seed, bool two_stage, Device* device)
    : generator_(engine, device != nullptr && device->is_gpu()),
      seed_(seed),
      capacity_(device != nullptr && device->is_gpu() ? gpu_batch : cpu_batch) {
  const u64 doubles = capacity_ * (two_stage ? 2 : 1);
  if (device == nullptr) host_memory_.resize(doubles);
  double* memory = device == nullptr ? host_memory_.data() : device->allocate<double>(doubles);
  words_ = reinterpret_cast<u32*>(memory);
  scores_ = two_stage ? memory + capacity_ : nullptr;
}

void Batches::count(const Launch& launch, u64 first, u64 end, u64* tally) {
  // An offset counts raw words exactly, and setting one costs as much as millions of samples.
  if (first != next_sample_) generator_.restart(seed_, 2 * first);
  next_sample_ = end;
  add_to_word(launch, tally + PiKernel::samples_word, end - first);
  for (; first < end; first += capacity_) {
    const auto points = static_cast<u32>(lesser(capacity_, end - first));
    generator_.generate(launch, Curand::Output::words, false, words_, u64{2} * points);
    if (scores_ == nullptr) {
      count_cells(launch, points, SortPoints{words_}, tally + PiKernel::hits_word);
    } else {
      for_each_index(launch, points, ScorePoints{words_, scores_});
      count_cells(launch, points, SortScores{scores_}, tally + PiKernel::hits_word);
    }
  }
}

}  // namespace furrow::jobs
