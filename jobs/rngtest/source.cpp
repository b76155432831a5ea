#include "rngtest/source.hpp"

#include <map>

#include "rngtest/own_values.hpp"

namespace furrow::jobs::rngtest {
namespace {

class CurandSource final : public Source {
 public:
  CurandSource(const Suite& suite, const CurandEngine& engine, Neighbour neighbour, bool on_gpu)
      : suite_(suite), generator_(engine, on_gpu), seed_step_(neighbour == Neighbour::seed ? 1 : 0) {}

  void seek(const Case& tested, u64 place) override {
    // What an offset counts depends on the engine and the distribution, but a value never takes more than
    // this.
    constexpr u64 most_words_per_value = 4;
    case_ = &tested;
    const u64 seed =
        tested.curand->takes_offset || place == 0 ? suite_.seed : Hash().add(suite_.seed).add(place).value();
    generator_.restart(seed + seed_step_, tested.is_quasi() ? place : place * most_words_per_value,
                       static_cast<u32>(suite_.dimensions(tested)));
  }

  void read(const Launch& launch, u64 length, void* values) override {
    const Distribution& distribution = case_->distribution;
    const bool wide = distribution.family == Family::words ? case_->curand->has_wide_words
                                                           : distribution.format == Format::f64;
    generator_.generate(launch, distribution.family, wide, values, length * suite_.dimensions(*case_),
                        distribution.lambda);
  }

 private:
  const Suite& suite_;
  Curand generator_;
  u64 seed_step_;
  const Case* case_ = nullptr;
};

class OwnSource final : public Source {
 public:
  /// The stream is that of a book's first option.
  OwnSource(u64 seed, Neighbour neighbour, Device& device, const u32* file)
      : device_(device),
        draws_{stream_key(seed + (neighbour == Neighbour::seed ? 1 : 0),
                          neighbour == Neighbour::option ? "2" : "1"),
               file, 0} {}

  void seek(const Case& tested, u64 place) override {
    distribution_ = &tested.distribution;
    draws_.first = place / 4;
  }

  void read(const Launch& launch, u64 length, void* values) override {
    const Family family = distribution_->family;
    if (family == Family::words || family == Family::poisson) {
      for_each_index(
          launch, length / 4,
          MakeWords{draws_, family == Family::words ? PoissonTable{} : poisson(), static_cast<u32*>(values)});
    } else if (distribution_->format == Format::f64) {
      for_each_index(launch, length / 4, MakeReals<double>{draws_, family, static_cast<double*>(values)});
    } else {
      for_each_index(launch, length / 4, MakeReals<float>{draws_, family, static_cast<float*>(values)});
    }
    draws_.first += length / 4;
  }

 private:
  /// No 32-bit word reaches past this table.
  PoissonTable poisson() {
    const double lambda = distribution_->lambda;
    auto& [chances, table] = poisson_tables_[lambda];
    if (chances.empty()) {
      const double reach = 8 * sqrt(lambda) + 16;
      const auto least = static_cast<u32>(greater(0.0, lambda - reach));
      for (u32 count = least; count < lambda + reach; ++count)
        chances.push_back(distribution_->chance_below(count + 1));
      table = {device_.upload<double>(chances), static_cast<u32>(chances.size()), least};
    }
    return table;
  }

  Device& device_;
  Draws draws_;
  const Distribution* distribution_ = nullptr;
  std::map<double, std::pair<std::vector<double>, PoissonTable>> poisson_tables_;
};

}  // namespace

std::unique_ptr<Source> make_source(const Suite& suite, const Case& tested, Neighbour neighbour,
                                    Device& device, const u32* file) {
  if (tested.curand == nullptr) return std::make_unique<OwnSource>(suite.seed, neighbour, device, file);
  return std::make_unique<CurandSource>(suite, *tested.curand, neighbour, device.is_gpu());
}

}  // namespace furrow::jobs::rngtest
