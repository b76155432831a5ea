#include "price/assets/kernels.hpp"

#include "price/assets/exercise_kernels.hpp"
#include "price/assets/note_kernel.hpp"

namespace furrow::jobs::price::multi {
namespace {

template <class... Body>
Kernel bind_in_turn(const Device& device, const AssetBook& book) {
  return [book, is_gpu = device.is_gpu()](const Launch& launch) {
    AssetBook own = book;
    own.coefficients = launch.parameters;
#ifdef FURROW_WITH_CUDA
    if (is_gpu) return (launch_on_gpu(Body{own}, launch), ...);
#else
    static_cast<void>(is_gpu);
#endif
    (run_batched(Body{own}, launch), ...);
  };
}

}  // namespace

/// Unlike launch_on_cpu(), it compiles the body once for all CPUs, since a batch's operations choose their
/// own vectors.
template <class Body>
void run_batched(const Body& body, const Launch& launch) {
  detail::run_units(body, launch);
}

template void run_batched(const NoteKernel<SteadyPaths, false>&, const Launch&);
template void run_batched(const NoteKernel<SteadyPaths, true>&, const Launch&);
template void run_batched(const NoteKernel<SteppedPaths, false>&, const Launch&);
template void run_batched(const NoteKernel<SteppedPaths, true>&, const Launch&);
template void run_batched(const FitKernel&, const Launch&);
template void run_batched(const DualKernel&, const Launch&);
template void run_batched(const HoldKernel<false>&, const Launch&);
template void run_batched(const HoldKernel<true>&, const Launch&);

Kernel bind_assets(const Device& device, const AssetBook& book) {
  switch (book.kernel) {
    case steady_notes:
      return bind_in_turn<NoteKernel<SteadyPaths, false>>(device, book);
    case steady_notes + 1:
      return bind_in_turn<NoteKernel<SteadyPaths, true>>(device, book);
    case stepped_notes:
      return bind_in_turn<NoteKernel<SteppedPaths, false>>(device, book);
    case stepped_notes + 1:
      return bind_in_turn<NoteKernel<SteppedPaths, true>>(device, book);
    case exercises:
      return bind_in_turn<FitKernel, DualKernel, HoldKernel<false>>(device, book);
    default:
      return bind_in_turn<FitKernel, DualKernel, HoldKernel<true>>(device, book);
  }
}

}  // namespace furrow::jobs::price::multi
