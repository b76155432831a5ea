// Takes the place of gpus.cpp and gpu_executor.cpp in a build without CUDA.
#include "device/executor.hpp"

namespace furrow {

VisibleGpus visible_gpus() { return {{}, "this furrow was built without CUDA"}; }

void open_gpus_early(const std::vector<int>& /*ids*/, std::size_t /*ranks*/) {}

std::string cuda_version() { return {}; }

std::unique_ptr<Executor> make_gpu_executor(int /*gpu*/, const Job& /*job*/, const Layout& /*layout*/,
                                            std::span<const double> /*parameters*/, LaunchShape /*shape*/,
                                            std::atomic<u64>* /*answers*/) {
  throw std::logic_error("a GPU was chosen in a build without CUDA");
}

}  // namespace furrow
