// All that a form's function may use. Like the headers in kernels/, it needs no standard library on a GPU.
#pragma once

#include "furrow/collectors.hpp"
#include "furrow/random.hpp"
#include "furrow/view.hpp"

namespace furrow {

/// A member of a function, with which it ends the run. The function must then return soon, with any value.
class Fault {
 public:
  static constexpr u32 last_code = 60000;

  /// The code counts from 1 among the job's messages. The first one stands.
  FURROW_INLINE void raise(u32 code) const { code_ = code_ == 0 ? code : code_; }
  [[nodiscard]] FURROW_INLINE bool raised() const { return code_ != 0; }

  /// For the kernel: the code, or 0, which it is from then on.
  FURROW_INLINE u32 take() {
    const auto code = static_cast<u32>(code_);
    code_ = 0;
    return code;
  }

 private:
  mutable u64 code_ = 0;
};

/// A function lists its collectors and its Fault in this: `using Members = furrow::Members<&Slab::depths>`.
template <auto... Pointers>
struct Members {};

}  // namespace furrow
