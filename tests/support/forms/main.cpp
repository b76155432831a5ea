// Jobs on the forms, which tests/system/test_forms.py repeats in NumPy.
#include <furrow/monte_carlo.hpp>
#include <furrow/search.hpp>
#include <sstream>

#include "walk.hpp"

namespace {

using furrow::i64;
using furrow::Options;
using furrow::Random;
using furrow::u64;

/// A chain of `turns` steps that cannot overlap, from one uniform number.
struct Heavy {
  u64 turns;
  double below;
  furrow::Histogram tenths;
  using Members = furrow::Members<&Heavy::tenths>;

  FURROW_INLINE double operator()(Random& random) const {
    const double first = random.uniform();
    double x = first;
    for (u64 turn = 0; turn < turns; ++turn) x = furrow::sqrt(x + 1);
    tenths.add(first);
    return first < below && x > 0 ? 1 : 0;
  }
};

/// An entry of a table, chosen by the index's remainders.
template <class Number>
struct Entry {
  static constexpr bool signed_indices = true;
  furrow::Matrix<Number> table;

  FURROW_INLINE Number operator()(u64 index) const {
    return table(index % table.rows, index / 8 % table.columns);
  }
};

struct IsLarge {
  static constexpr bool signed_indices = true;
  Entry<i64> entry;

  FURROW_INLINE bool operator()(u64 index) const { return entry(index) > i64{1} << 60; }
};

template <class Number>
Entry<Number> entry_of(Options& options) {
  std::istringstream lines(options.file("table").bytes);
  lines.ignore(100, '\n');
  std::vector<Number> cells;
  // A negative cell has no root.
  for (i64 cell = 0; lines >> cell;)
    cells.push_back(std::is_integral_v<Number> ? static_cast<Number>(cell)
                                               : static_cast<Number>(std::sqrt(cell) - 3));
  return {options.matrix(cells, 7)};
}

furrow::Option number(const char* name, const char* fallback) { return {.name = name, .fallback = fallback}; }

}  // namespace

int main(int argc, char** argv) {
  const auto walk = [](Options& options) {
    const double low = options.real("low", -1e9, 1e9);
    const u64 bins = options.count("bins");
    return Walk{options.real("stop", 0, 1),
                options.real("scale", -1e300, 1e300),
                options.real("spread", 0, 1500),
                options.real("weight", -1e300, 1e300),
                options.integer("most-steps", 1, 1'000'000),
                {low, 2, bins},
                {low, 2, bins}};
  };
  const auto heavy = [](Options& options) {
    return Heavy{options.count("turns"), options.real("below", 0, 1), {0, 1, 10}};
  };
  const std::vector<furrow::Option> table = {{.name = "table", .kind = furrow::Option::Kind::file}};
  return furrow::run_program(
      argc, argv,
      {furrow::monte_carlo({.name = "walk",
                            .options = {number("stop", "0.3"), number("scale", "1"), number("spread", "0"),
                                        number("weight", "1"), number("most-steps", "1e6"),
                                        number("low", "-2"), number("bins", "80")}},
                           {"place", "steps"}, {"visits", "charges", "ends", "places"}, walk),
       furrow::monte_carlo({.name = "heavy", .options = {number("turns", "0"), number("below", "0.5")}},
                           {"chance"}, {"tenths"}, heavy),
       furrow::search({.name = "large", .options = table},
                      [](Options& options) { return IsLarge{entry_of<i64>(options)}; }),
       furrow::best({.name = "best-whole", .options = table}, entry_of<i64>),
       furrow::best({.name = "best-root", .options = table}, entry_of<double>)});
}
