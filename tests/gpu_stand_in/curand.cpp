// cuRAND's generators for a GPU, played by its own generators for the host. The linker sends furrow's calls
// of curandX to __wrap_curandX, and __real_curandX to cuRAND.
#include <curand.h>

#include <map>
#include <mutex>

#include "stand_in.hpp"

namespace {

using namespace stand_in;

struct Binding {
  int device;
  cudaStream_t stream = nullptr;
};

std::mutex bindings_mutex;
std::map<curandGenerator_t, Binding> bindings;

/// Null for a generator that was made for the host.
Binding* binding_of(const char* call, curandGenerator_t generator) {
  const std::lock_guard lock(bindings_mutex);
  const auto found = bindings.find(generator);
  if (found == bindings.end()) return nullptr;
  check_owner(call, "a generator", found->second.device);
  return &found->second;
}

template <class Real, class Value, class... Rest>
curandStatus_t generate(const char* call, Real real, curandGenerator_t generator, Value* values,
                        std::size_t count, Rest... rest) {
  const Binding* binding = binding_of(call, generator);
  if (binding == nullptr) return real(generator, values, count, rest...);
  auto* bytes = static_cast<Value*>(require_device_bytes(call, values, count * sizeof(Value)));
  curandStatus_t status = CURAND_STATUS_SUCCESS;
  run_on(call, binding->stream, [&] { status = real(generator, bytes, count, rest...); });
  return status;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WRAP_PLAIN(name, Value)                                                            \
  decltype(name) __real_##name;                                                            \
  curandStatus_t __wrap_##name(curandGenerator_t generator, Value* values, size_t count) { \
    return generate(#name, __real_##name, generator, values, count);                       \
  }

#define WRAP_NORMAL(name, Value)                                                                     \
  decltype(name) __real_##name;                                                                      \
  curandStatus_t __wrap_##name(curandGenerator_t generator, Value* values, size_t count, Value mean, \
                               Value deviation) {                                                    \
    return generate(#name, __real_##name, generator, values, count, mean, deviation);                \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

WRAP_PLAIN(curandGenerate, unsigned)
WRAP_PLAIN(curandGenerateLongLong, unsigned long long)
WRAP_PLAIN(curandGenerateUniform, float)
WRAP_PLAIN(curandGenerateUniformDouble, double)
WRAP_NORMAL(curandGenerateNormal, float)
WRAP_NORMAL(curandGenerateNormalDouble, double)
WRAP_NORMAL(curandGenerateLogNormal, float)
WRAP_NORMAL(curandGenerateLogNormalDouble, double)

decltype(curandGeneratePoisson) __real_curandGeneratePoisson;
decltype(curandDestroyGenerator) __real_curandDestroyGenerator;

curandStatus_t __wrap_curandGeneratePoisson(curandGenerator_t generator, unsigned* values, size_t count,
                                            double lambda) {
  return generate("curandGeneratePoisson", __real_curandGeneratePoisson, generator, values, count, lambda);
}

curandStatus_t __wrap_curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type) {
  const int device = current_device("curandCreateGenerator");
  const curandStatus_t status = curandCreateGeneratorHost(generator, type);
  const std::lock_guard lock(bindings_mutex);
  if (status == CURAND_STATUS_SUCCESS) bindings[*generator] = {device};
  return status;
}

curandStatus_t __wrap_curandDestroyGenerator(curandGenerator_t generator) {
  if (binding_of("curandDestroyGenerator", generator) != nullptr) {
    const std::lock_guard lock(bindings_mutex);
    bindings.erase(generator);
  }
  return __real_curandDestroyGenerator(generator);
}

curandStatus_t __wrap_curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  Binding* binding = binding_of("curandSetStream", generator);
  if (binding == nullptr) fail("curandSetStream: the generator was made for the host");
  binding->stream = stream;
  return CURAND_STATUS_SUCCESS;
}

}  // extern "C"
