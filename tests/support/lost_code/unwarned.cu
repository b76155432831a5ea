// What nvcc compiles without a word, to a kernel that is wrong.
#include <algorithm>
#include <array>
#include <furrow/search.hpp>

constexpr std::array<double, 2> table = {1, 2};
double on_host(double x);

constexpr double look_up(int index) { return table[index]; }           // refused
constexpr double pass_on(double x) { return x > 1 ? on_host(x) : x; }  // refused

struct Unmarked {
  double x;

  bool operator<(const Unmarked& other) const { return x < other.x; }
  bool operator()(furrow::u64 index) const { return index > x; }
};

struct Marked {
  std::array<double, 3> edges;

  FURROW_INLINE bool operator()(furrow::u64 index) const {
    const double x = index;
    double sum = std::clamp(x, edges[0], edges[1]) + look_up(index % 2) + pass_on(x);
    sum += std::max(x, sum, [](double a, double b) { return std::exp(a) < b; });
    sum += edges.at(index);                                   // refused
    sum += std::min(Unmarked{x}, Unmarked{sum}).x;            // refused
    sum += *std::upper_bound(edges.begin(), edges.end(), x);  // refused
    return sum > 1;
  }
};

int main(int argc, char** argv) {
  return furrow::run_program(argc, argv,
                             {furrow::search({.name = "one"}, [](furrow::Options&) { return Unmarked{}; }),
                              furrow::search({.name = "two"}, [](furrow::Options&) { return Marked{}; })});
}
