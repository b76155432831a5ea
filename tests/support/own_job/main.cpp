// A user's program with two jobs: one that reads a table, and one that fails on request.
#include <furrow/monte_carlo.hpp>

#include "scale.hpp"

namespace {

struct Mixture {
  furrow::Rows<2> parts;  // mean, deviation

  FURROW_INLINE furrow::Array<double, 4> operator()(furrow::Random& random) const {
    double sum = 0;
    for (const auto& part : parts) sum += part[0] + part[1] * random.normal();
    const double u = random.uniform();
    return {sum, scale * u, -1e200 * scale * 1e-50 * u, furrow::sincos(10 * u).sin};
  }
};

struct Faulty {
  bool crashes;

  FURROW_INLINE double operator()(furrow::Random& random) const {
    if (random.uniform() > 1e-5) return 1;
    if (!crashes) return NAN;
#ifdef __CUDA_ARCH__
    return *static_cast<volatile double*>(nullptr);
#else
    throw std::runtime_error("the sample was told to fail");
#endif
  }
};

}  // namespace

int main(int argc, char** argv) {
  using furrow::Option;
  const furrow::JobType mixture = furrow::monte_carlo(
      {.name = "mixture", .options = {{.name = "parts", .kind = Option::Kind::file}}},
      {"sum", "tiny", "huge", "sine"},
      [](furrow::Options& options) { return Mixture{options.table("parts", "mean", "deviation")}; });
  const furrow::JobType faulty =
      furrow::monte_carlo({.name = "faulty", .options = {{.name = "crash", .kind = Option::Kind::flag}}},
                          {"one"}, [](furrow::Options& options) { return Faulty{options.flag("crash")}; });
  return furrow::run_program(argc, argv, {mixture, faulty});
}
