// Chooses the engine's kernel for a method.
#pragma once

#include "price/engine/path_kernel.hpp"

namespace furrow::jobs::price {

/// Unlike Device::bind, it compiles the body once for all CPUs, since a batch's operations choose their own
/// vectors.
template <class Body>
Kernel bind_batched([[maybe_unused]] const Device& device, const Body& body) {
#ifdef FURROW_WITH_CUDA
  if (device.is_gpu()) return [body](const Launch& launch) { launch_on_gpu(body, launch); };
#endif
  return [body](const Launch& launch) { detail::run_units(body, launch); };
}

template <class Model, bool Bridged>
Kernel bind_method(const Device& device, const PathBook& book) {
  const bool greeks = book.layout.series == all_series;
  if (book.layout.replicates == 1) {
    return greeks ? bind_batched(device, PathKernel<Model, Bridged, PseudoSampler, true>{book})
                  : bind_batched(device, PathKernel<Model, Bridged, PseudoSampler, false>{book});
  }
  return greeks ? bind_batched(device, PathKernel<Model, Bridged, SobolSampler, true>{book})
                : bind_batched(device, PathKernel<Model, Bridged, SobolSampler, false>{book});
}

template <class Model>
Kernel bind_paths(const Device& device, const PathBook& book, bool bridged) {
  return bridged ? bind_method<Model, true>(device, book) : bind_method<Model, false>(device, book);
}

}  // namespace furrow::jobs::price
