// Arrays that a kernel can read. The Options that gave one own its values.
#pragma once

#include "furrow/portable.hpp"

namespace furrow {

template <class T>
struct View {
  const T* first;
  u64 count;

  FURROW_INLINE const T& operator[](u64 index) const { return first[index]; }
  [[nodiscard]] FURROW_INLINE u64 size() const { return count; }
  [[nodiscard]] FURROW_INLINE const T* begin() const { return first; }
  [[nodiscard]] FURROW_INLINE const T* end() const { return first + count; }
};

/// Row after row.
template <class T>
struct Matrix {
  const T* first;
  u64 rows;
  u64 columns;

  FURROW_INLINE const T& operator()(u64 row, u64 column) const { return first[row * columns + column]; }
  [[nodiscard]] FURROW_INLINE View<T> row(u64 index) const { return {first + index * columns, columns}; }
};

}  // namespace furrow
