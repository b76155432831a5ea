#include "furrow/launch.cuh"
#include "price/assets/note_kernel.hpp"

namespace furrow {

using namespace jobs::price::multi;

template void launch_on_gpu(const NoteKernel<SteadyPaths, true>&, const Launch&);
template void launch_on_gpu(const NoteKernel<SteppedPaths, true>&, const Launch&);

}  // namespace furrow
