#pragma once

#include <cfenv>

namespace furrow {

/// While it lives, this thread and those that it starts round to nearest, keep subnormals and trap nothing.
/// A program may have set otherwise, as linking with -ffast-math does.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    std::fegetenv(&before_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultArithmetic() { std::fesetenv(&before_); }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;

 private:
  std::fenv_t before_{};
};

}  // namespace furrow
