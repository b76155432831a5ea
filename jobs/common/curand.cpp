#include "common/curand.hpp"

#include <algorithm>

#include "furrow/error.hpp"

#ifdef FURROW_WITH_CUDA
#include <curand.h>
#define FURROW_CURAND_TYPE(name) CURAND_RNG_##name
#else
#define FURROW_CURAND_TYPE(name) 0
#endif

namespace furrow::jobs {

const std::vector<CurandEngine>& curand_engines() {
  static const std::vector<CurandEngine> engines = {
      {"xorwow", FURROW_CURAND_TYPE(PSEUDO_XORWOW)},
      {"mrg32k3a", FURROW_CURAND_TYPE(PSEUDO_MRG32K3A)},
      {.name = "mtgp32", .type = FURROW_CURAND_TYPE(PSEUDO_MTGP32), .takes_offset = false},
      {.name = "mt19937", .type = FURROW_CURAND_TYPE(PSEUDO_MT19937), .takes_offset = false},
      {"philox", FURROW_CURAND_TYPE(PSEUDO_PHILOX4_32_10)},
      {.name = "sobol32", .type = FURROW_CURAND_TYPE(QUASI_SOBOL32), .is_quasi = true},
      {.name = "scrambled_sobol32", .type = FURROW_CURAND_TYPE(QUASI_SCRAMBLED_SOBOL32), .is_quasi = true},
      {.name = "sobol64",
       .type = FURROW_CURAND_TYPE(QUASI_SOBOL64),
       .is_quasi = true,
       .has_wide_words = true},
      {.name = "scrambled_sobol64",
       .type = FURROW_CURAND_TYPE(QUASI_SCRAMBLED_SOBOL64),
       .is_quasi = true,
       .has_wide_words = true}};
  return engines;
}

const CurandEngine& curand_engine(std::string_view name) {
  if (!has_curand) {
    throw InputError("this needs cuRAND's " + std::string(name) +
                     " engine, and this furrow was built without CUDA");
  }
  return *std::find_if(curand_engines().begin(), curand_engines().end(),
                       [&](const CurandEngine& engine) { return engine.name == name; });
}

#ifdef FURROW_WITH_CUDA

namespace {

void check(curandStatus_t status, const char* call) {
  if (status != CURAND_STATUS_SUCCESS)
    throw std::runtime_error(std::string(call) + " failed with curandStatus " + std::to_string(status));
}

}  // namespace

void Curand::Destroy::operator()(curandGenerator_st* generator) const { curandDestroyGenerator(generator); }

void Curand::restart(u64 seed, u64 offset, u32 dimensions) {
  // A new seed alone leaves MTGP32 with some of its old state.
  if (!generator_ || !engine_.takes_offset) {
    curandGenerator_t made = nullptr;
    const auto create = on_gpu_ ? curandCreateGenerator : curandCreateGeneratorHost;
    check(create(&made, static_cast<curandRngType_t>(engine_.type)), "curandCreateGenerator");
    generator_.reset(made);
  }
  curandGenerator_t generator = generator_.get();
  if (engine_.is_quasi) {
    check(curandSetQuasiRandomGeneratorDimensions(generator, dimensions),
          "curandSetQuasiRandomGeneratorDimensions");
  } else {
    check(curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_LEGACY), "curandSetGeneratorOrdering");
    check(curandSetPseudoRandomGeneratorSeed(generator, seed), "curandSetPseudoRandomGeneratorSeed");
  }
  if (engine_.takes_offset) check(curandSetGeneratorOffset(generator, offset), "curandSetGeneratorOffset");
}

void Curand::generate(const Launch& launch, Output output, bool wide, void* values, u64 count,
                      double lambda) {
  curandGenerator_t generator = generator_.get();
  if (on_gpu_) check(curandSetStream(generator, static_cast<cudaStream_t>(launch.stream)), "curandSetStream");
  auto* words = static_cast<u32*>(values);
  auto* floats = static_cast<float*>(values);
  auto* doubles = static_cast<double*>(values);
  switch (output) {
    case Output::words:
      return check(wide ? curandGenerateLongLong(generator, static_cast<unsigned long long*>(values), count)
                        : curandGenerate(generator, words, count),
                   "curandGenerate");
    case Output::uniform:
      return check(wide ? curandGenerateUniformDouble(generator, doubles, count)
                        : curandGenerateUniform(generator, floats, count),
                   "curandGenerateUniform");
    case Output::normal:
      return check(wide ? curandGenerateNormalDouble(generator, doubles, count, 0, 1)
                        : curandGenerateNormal(generator, floats, count, 0, 1),
                   "curandGenerateNormal");
    case Output::log_normal:
      return check(wide ? curandGenerateLogNormalDouble(generator, doubles, count, 0, 1)
                        : curandGenerateLogNormal(generator, floats, count, 0, 1),
                   "curandGenerateLogNormal");
    case Output::poisson:
      return check(curandGeneratePoisson(generator, words, count, lambda), "curandGeneratePoisson");
  }
}

#else

// curand_engine gives no engine to call these with.
void Curand::Destroy::operator()(curandGenerator_st* /*generator*/) const {}
void Curand::restart(u64 /*seed*/, u64 /*offset*/, u32 /*dimensions*/) {}
void Curand::generate(const Launch& /*launch*/, Output /*output*/, bool /*wide*/, void* /*values*/,
                      u64 /*count*/, double /*lambda*/) {}

#endif

}  // namespace furrow::jobs
