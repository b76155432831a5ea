// A user's program with three jobs: one reads a table, one fails on request, and one has options of each
// kind.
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
  enum Fault : int { logarithm, null, exception, text, endless };

  Fault fault;
  double chance;

  FURROW_INLINE double operator()(furrow::Random& random) const {
    const double u = random.uniform();
    if (u > chance) return 1;
    if (fault == logarithm) return furrow::log(-u);
    const volatile bool stuck = fault == endless;
    while (stuck) continue;
#ifndef __CUDA_ARCH__
    if (fault == exception) throw std::runtime_error("the sample was told to fail");
    if (fault == text) throw "bad";
#endif
    const double* volatile nowhere = nullptr;
    return *nowhere;
  }
};

struct Constant {
  double value;

  FURROW_INLINE double operator()(furrow::Random& /*random*/) const { return value; }
};

}  // namespace

int main(int argc, char** argv) {
  using furrow::Option;
  const furrow::JobType mixture = furrow::monte_carlo(
      {.name = "mixture", .options = {{.name = "parts", .kind = Option::Kind::file}}},
      {"sum", "tiny", "huge", "sine"},
      [](furrow::Options& options) { return Mixture{options.table("parts", "mean", "deviation")}; });
  const furrow::JobType faulty = furrow::monte_carlo(
      {.name = "faulty", .options = {{.name = "fault"}, {.name = "chance", .fallback = "1e-5"}}}, {"one"},
      [](furrow::Options& options) {
        return Faulty{static_cast<Faulty::Fault>(options.count("fault")), options.real("chance", 0, 1)};
      });
  const furrow::JobType constant = furrow::monte_carlo(
      {.name = "constant",
       .options = {{.name = "plus-ten", .kind = Option::Kind::flag},
                   {.name = "plus-bytes", .kind = Option::Kind::file},
                   {.name = "time", .fallback = "1s"},
                   {.name = "times-words", .fallback = "a b", .kind = Option::Kind::list}}},
      {"value"}, [](furrow::Options& options) {
        const std::size_t bytes = options.has("plus-bytes") ? options.file("plus-bytes").bytes.size() : 0;
        return Constant{options.duration("time") * static_cast<double>(options.list("times-words").size()) +
                        static_cast<double>(bytes) + (options.has("plus-ten") ? 10 : 0)};
      });
  return furrow::run_program(argc, argv, {mixture, faulty, constant});
}
