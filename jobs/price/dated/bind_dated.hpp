// Chooses the engine's kernel for a book of dated rows.
#pragma once

#include "price/dated/book.hpp"
#include "price/engine/bind_paths.hpp"

namespace furrow::jobs::price {

template <class Model>
Kernel bind_paths(const Device& device, const DatedBook& book, bool bridged) {
  if (book.layout.series == all_series) {
    return bridged ? bind_batched(device, DatedKernel<Model, true, true>{book})
                   : bind_batched(device, DatedKernel<Model, false, true>{book});
  }
  return bridged ? bind_batched(device, DatedKernel<Model, true, false>{book})
                 : bind_batched(device, DatedKernel<Model, false, false>{book});
}

}  // namespace furrow::jobs::price
