#include "rngtest/suite.hpp"

#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include <algorithm>

#include "furrow/error.hpp"
#include "furrow/hash.hpp"
#include "rngtest/order.hpp"

namespace furrow::jobs::rngtest {
namespace {

constexpr u64 least_size = 100;
constexpr u64 most_tests = 20'000;
constexpr u64 most_tally_words = u64{1} << 28;
/// cuRAND's own limit.
constexpr double largest_lambda = 400'000;

std::vector<std::string> engine_names() {
  std::vector<std::string> names;
  for (const CurandEngine& engine : curand_engines()) names.push_back(engine.name);
  names.emplace_back("furrow");
  return names;
}

std::vector<std::string> distribution_names() {
  std::vector<std::string> names;
  for (const Distribution& distribution : all_distributions()) names.push_back(distribution.name);
  return names;
}

std::vector<Distribution> distributions_of(Options& options) {
  const std::vector<std::string> names = options.some_of("dis", distribution_names());
  const std::vector<double> lambdas = options.reals("lambda", 1e-3, largest_lambda);
  std::vector<Distribution> chosen;
  for (const Distribution& known : all_distributions()) {
    if (std::find(names.begin(), names.end(), known.name) == names.end()) continue;
    if (known.family != Family::poisson) {
      chosen.push_back(known);
      continue;
    }
    for (const double lambda : lambdas)
      chosen.push_back({lambdas.size() == 1 ? known.name : fmt::format("{}-{}", known.name, lambda),
                        known.family, known.format, lambda});
  }
  return chosen;
}

/// Without --size, the tests share out the whole file.
void read_input(Options& options, Suite& suite) {
  const InputFile& file = options.file("input");
  if (file.bytes.size() % sizeof(u32) != 0)
    throw InputError(
        fmt::format("{} has {} bytes, which are not whole 32-bit words", file.name, file.bytes.size()));
  const u64 words = file.bytes.size() / sizeof(u32);
  if (!options.has("size")) options.set("size", suite.size = greater(least_size, words / suite.tests()));
  if (words / suite.tests() < suite.size) {
    throw InputError(fmt::format("{} is too short: it has {} words, and {} tests of size {} need {}",
                                 file.name, words, suite.tests(), suite.size, suite.tests() * suite.size));
  }
  options.set_input_hash("input", Hash().add(file.bytes).value());
  suite.file.resize(blocks_for(words, 4) * 4);
  memcpy(suite.file.data(), file.bytes.data(), file.bytes.size());
}

}  // namespace

Suite::Suite(Options& options)
    : seed(options.seed("seed")),
      first_level_tests(options.count("level1-tests", 1, most_tests)),
      second_level_tests(options.count("level2-tests", 1, most_tests)),
      plots(options.flag("plots")),
      size(options.count("size", least_size, u64{1} << 44)) {
  if (tests() > most_tests)
    throw InputError(fmt::format("--level1-tests times --level2-tests must be {} at most", most_tests));
  if (options.has("input")) read_input(options, *this);
  if (tests() > size) {
    throw InputError(fmt::format(
        "--size must be {} or more for that many tests, or they would fail on the chi-square law's own error",
        tests()));
  }

  const std::vector<Distribution> distributions = distributions_of(options);
  for (const std::string& engine :
       file.empty() ? options.some_of("engine", engine_names()) : std::vector<std::string>{"input"}) {
    const CurandEngine* curand = engine == "furrow" || engine == "input" ? nullptr : &curand_engine(engine);
    for (const Distribution& distribution : distributions) cases.push_back({engine, curand, distribution});
    if (!cases.back().is_quasi()) {
      cases.push_back({engine, curand, {"words", Family::words, Format::whole}});
    } else if (!curand->has_wide_words && stream_length(cases.back()) > u64{1} << 32) {
      throw InputError(fmt::format("{} has 2^32 points, fewer than --size times --level2-tests", engine));
    }
  }
  if (cases.size() * tally_words() > most_tally_words)
    throw InputError(
        "the counts of so many tests would need over 2 GB; ask for fewer engines, distributions or tests");
}

u64 Suite::tally_words() const { return greater(tests() * Histogram::cells, OrderTally::words); }

std::vector<Option> suite_options() {
  using Kind = Option::Kind;
  return {{.name = "engine",
           .placeholder = "NAME...",
           .help = fmt::format("{}, or all", fmt::join(engine_names(), ", ")),
           .fallback = has_curand ? "philox" : "furrow",
           .kind = Kind::list},
          {.name = "input",
           .placeholder = "FILE",
           .help = "Test this file of little-endian 32-bit words",
           .kind = Kind::file,
           .excludes = {"engine"},
           .copied = false},
          {.name = "dis",
           .placeholder = "NAME...",
           .help = "uniform-uchar, uniform-ushort, poisson, and uniform-, normal- or log-normal- with float, "
                   "double or half",
           .fallback = "all",
           .kind = Kind::list},
          {.name = "size",
           .placeholder = "N",
           .help = "Samples in a first-level test; with --input, all that it has",
           .fallback = "10000"},
          {.name = "level1-tests",
           .placeholder = "N",
           .help = "First-level tests in a second-level test",
           .fallback = "10"},
          {.name = "level2-tests", .placeholder = "N", .help = "Second-level tests", .fallback = "10"},
          {.name = "lambda",
           .placeholder = "MEAN...",
           .help = "Means of the Poisson distribution",
           .fallback = "100",
           .kind = Kind::list},
          {.name = "seed", .placeholder = "N", .help = "Seed of the engines", .fallback = "1"},
          {.name = "plots",
           .help = "Draw scatter plots and histograms, and keep their gnuplot files",
           .kind = Kind::flag}};
}

}  // namespace furrow::jobs::rngtest
