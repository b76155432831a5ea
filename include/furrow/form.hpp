// The forms, for a function whose type is not known here: one that was compiled apart, or by the templates of
// monte_carlo.hpp and search.hpp.
#pragma once

#include "furrow/job.hpp"
#include "furrow/kernels/form_launch.hpp"

namespace furrow {

struct GpuGrid {
  unsigned blocks;
  unsigned threads;
  unsigned shared_bytes;
  void* stream;
};

/// A kernel whose one argument is the FormLaunch.
struct GpuEntry {
  int most_threads;  ///< In a block.
  std::function<void(const FormLaunch&, const GpuGrid&)> start;
};

struct FormFunction {
  /// The functor's bytes, for each point of a sweep: once as the job is made, and then for each device.
  std::function<std::vector<std::byte>(Options&)> make;
  /// Any thread may call it, even if all the workers are GPUs.
  std::function<void(const FormLaunch&)> on_cpu;
  /// On each GPU worker's thread, where that GPU is current.
  std::function<GpuEntry()> load_on_gpu{};
  std::vector<std::string> faults{};  ///< The message for each of a Fault's codes, from 1.
};

struct CollectorMember {
  std::string name;
  CollectorKind kind;
  std::size_t offset;  ///< In the functor's bytes.
};

struct MonteCarloForm {
  FormFunction function;
  std::vector<std::string> names;  ///< Of the values that it returns.
  std::vector<CollectorMember> collectors{};
};

struct IndexForm {
  FormFunction function;
  bool signed_indices = false;                        ///< They are read, sorted and shown as i64.
  std::shared_ptr<const std::vector<u64>> indices{};  ///< As if --indices had them.
  bool integer_scores = false;
};

// Each completes `type` with the form's options, and calls `describe` whenever a job is made.

JobType monte_carlo_job(JobType type, std::function<MonteCarloForm(Options&)> describe);
JobType search_job(JobType type, std::function<IndexForm(Options&)> describe);
JobType best_job(JobType type, std::function<IndexForm(Options&)> describe);

namespace detail {

#ifdef __CUDACC__
template <class Body>
__global__ void run_form_on_gpu(const FURROW_GRID_CONSTANT FormLaunch launch) {
  Body::on_gpu(launch);
}

template <class Body>
GpuEntry gpu_entry_of() {
  // If this fails, so does the launch, which the runner checks.
  cudaFuncAttributes attributes{};
  static_cast<void>(cudaFuncGetAttributes(&attributes, run_form_on_gpu<Body>));
  return {attributes.maxThreadsPerBlock, [](const FormLaunch& launch, const GpuGrid& grid) {
            run_form_on_gpu<Body>
                <<<grid.blocks, grid.threads, grid.shared_bytes, static_cast<cudaStream_t>(grid.stream)>>>(
                    launch);
          }};
}
#endif

template <class Make>
using FunctionOf = std::invoke_result_t<Make, Options&>;

template <class Body, class Make>
FormFunction form_function(Make make) {
  using Function = FunctionOf<Make>;
  static_assert(std::is_trivially_copyable_v<Function>, "the function is copied to a device as bytes");
  static_assert(alignof(Function) <= 64);
  FormFunction erased{[make](Options& options) {
                        const Function function = make(options);
                        const auto bytes = std::as_bytes(std::span(&function, 1));
                        return std::vector<std::byte>(bytes.begin(), bytes.end());
                      },
                      [](const FormLaunch& launch) { vectorised([&] { Body::on_cpu(launch); }); }};
#ifdef __CUDACC__
  erased.load_on_gpu = gpu_entry_of<Body>;
#endif
  if constexpr (requires { Function::fault_messages; })
    erased.faults.assign(std::begin(Function::fault_messages), std::end(Function::fault_messages));
  return erased;
}

}  // namespace detail
}  // namespace furrow
