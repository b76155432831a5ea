// A kernel that NVRTC has compiled, on the GPU that is current for the calling thread.
#pragma once

#include "furrow/form.hpp"

namespace furrow::binding {

/// `code_for` takes a compute capability, such as 90, and gives a cubin or PTX that has `furrow_entry`.
GpuEntry load_on_current_gpu(const std::function<std::string(int)>& code_for);

/// The compute capability of the first GPU, or 0 if the driver has none to offer.
int first_gpu_architecture();

}  // namespace furrow::binding
