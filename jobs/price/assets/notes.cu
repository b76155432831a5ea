#include "furrow/launch.cuh"
#include "price/assets/note_kernel.hpp"

namespace furrow {

using namespace jobs::price::multi;

template void launch_on_gpu(const NoteKernel<SteadyPaths, false>&, const Launch&);
template void launch_on_gpu(const NoteKernel<SteppedPaths, false>&, const Launch&);

}  // namespace furrow
