#include "price/dated/bind_dated.hpp"

namespace furrow::jobs::price {

template Kernel bind_paths<Heston>(const Device&, const DatedBook&, bool);

}  // namespace furrow::jobs::price
