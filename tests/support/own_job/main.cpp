// A user's program with many jobs, so that one build serves many tests.
#include <fstream>
#include <furrow/monte_carlo.hpp>

#include "traps.hpp"

namespace {

constexpr double scale = 2e-12;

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

FURROW_INLINE double lopsided(double a, double b) { return a * a * b; }

/// Its mean is 1/6 in either order, and its samples are not the same.
struct TwoDraws {
  double above;  // Values above this are doubled.

  FURROW_INLINE double operator()(furrow::Random& random) const {
    const double value = lopsided(random.uniform(), random.uniform());
    return value > above ? 2 * value : value;
  }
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
  const furrow::JobType library = furrow::monte_carlo(
      {.name = "library"}, {"min", "max", "clamp", "array", "list"}, [](furrow::Options&) {
        return Library{0.75, {1, 2, 3, 4}};
      });
  const furrow::JobType rare =
      furrow::monte_carlo({.name = "rare", .options = {{.name = "width"}}}, {"low", "high", "middle"},
                          [](furrow::Options& options) { return Rare{options.real("width", 0, 1)}; });
  const furrow::JobType evaluate =
      furrow::monte_carlo({.name = "evaluate", .options = {{.name = "function"}, {.name = "at"}}}, {"value"},
                          [](furrow::Options& options) {
                            return Evaluate{static_cast<Evaluate::Function>(options.count("function")),
                                            options.real("at", -HUGE_VAL, HUGE_VAL)};
                          });
  const furrow::JobType bits =
      furrow::monte_carlo({.name = "bits"}, {"sum"}, [](furrow::Options&) { return AllBits{}; });
  const std::vector<double> values = {1, 2, 3, 4};
  const furrow::JobType pick = furrow::monte_carlo(
      {.name = "pick", .options = {{.name = "host-pointer", .kind = Option::Kind::flag}}}, {"value"},
      [&](furrow::Options& options) {
        return Pick{options.flag("host-pointer") ? values.data() : options.array(values).begin()};
      });
  const furrow::JobType draws = furrow::monte_carlo({.name = "draws"}, {"value"}, [](furrow::Options&) {
    TwoDraws function{1};
    std::ifstream("above.txt") >> function.above;
    return function;
  });
  return furrow::run_program(argc, argv,
                             {draws, mixture, faulty, constant, library, rare, evaluate, bits, pick});
}
