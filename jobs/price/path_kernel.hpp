// Any product under any model, with any of the variance reductions and with Greeks.
#pragma once

#include "furrow/fixed_sum.hpp"
#include "price/kinds.hpp"

namespace furrow::jobs::price {

enum Output { price_output, delta_output, gamma_output, vega_output, theta_output, rho_output, most_outputs };

/// Where an option's sums lie in its tally. Its first words are laid out as EuropeanTally is.
struct PathTally {
  static constexpr u64 paths = 0;
  static constexpr u64 paid = 1;
  static constexpr double paid_scale = 1024;  ///< A path's chance of paying may be a fraction.

  int outputs;
  bool control;
  u32 replicates;

  /// The control comes after the outputs.
  [[nodiscard]] FURROW_INLINE int series() const { return outputs + (control ? 1 : 0); }
  FURROW_INLINE static u64 sum(int series) { return 2 + static_cast<u64>(2 * series) * FixedSum::words; }
  FURROW_INLINE static u64 squares(int series) { return sum(series) + FixedSum::words; }
  /// Of the price and the control.
  [[nodiscard]] FURROW_INLINE u64 products() const { return sum(series()); }

  /// With several replicates, each has its count of samples, and then its sum of each series.
  [[nodiscard]] FURROW_INLINE u64 replicate_count(u32 replicate) const {
    return products() + (control ? FixedSum::words : 0) +
           replicate * (1 + static_cast<u64>(series()) * FixedSum::words);
  }
  [[nodiscard]] FURROW_INLINE u64 replicate_sum(u32 replicate, int series) const {
    return replicate_count(replicate) + 1 + static_cast<u64>(series) * FixedSum::words;
  }
  [[nodiscard]] u64 words() const { return replicate_count(replicates > 1 ? replicates : 0); }
};

struct PathOption {
  u64 key;
  FixedSum sum;
  FixedSum sum_of_squares;
  u32 first_scenario;
  u32 steps;
  u32 first_steps;
  u32 later_steps;
  std::uint16_t lane_samples;
  std::uint8_t scenarios;  ///< 0: the row is another kernel's.
  std::uint8_t product;
  std::uint8_t model;
  std::uint8_t factors;
};

template <class Model>
FURROW_INLINE typename Model::Stepper stepper_of(Model /*kind*/, const Parcel<9>& parcel) {
  return parcel.as<typename Model::Stepper>();
}

template <class Sampler>
struct PathKernel {
  const PathOption* options;
  const Scenario* scenarios;
  typename Sampler::Tables tables;
  PathTally layout;
  u64 samples;  ///< In each replicate. A sample is a path, or a path and its twin.
  u32 twins;    ///< Paths in a sample.

  /// Moves the paths to maturity, under the model and the product at these places of the two lists.
  template <class ModelList, class ProductList>
  FURROW_INLINE static void walk(u32 model, u32 product, const PathOption& option, const Scenario& scenario,
                                 Sampler& sampler, Paths& paths) {
    paths.growth = paths.model_memory = paths.product_memory[0] = paths.product_memory[1] = all_paths(0);
    ModelList::choose(
        model, [&](auto kind) FURROW_INLINE_LAMBDA { stepper_of(kind, scenario.model[0]).start(paths); });
    ProductList::choose(product, [&](auto kind) FURROW_INLINE_LAMBDA {
      scenario.product.template as<decltype(kind)>().start(paths);
    });

    Step step{};
    for (u32 fixing_at = option.first_steps; step.number < option.steps; ++step.number) {
      const int leg = step.number < option.first_steps ? 0 : 1;
      step.start += step.length;
      step.length = scenario.step_years[leg];
      step.ends_at_fixing = step.number + 1 == fixing_at;
      if (step.ends_at_fixing) fixing_at += option.later_steps;

      Move move;
      move.from = paths.growth;
      ModelList::choose(model, [&](auto kind) FURROW_INLINE_LAMBDA {
        stepper_of(kind, scenario.model[leg]).step(step.number, sampler, paths, move);
      });
      ProductList::choose(product, [&](auto kind) FURROW_INLINE_LAMBDA {
        scenario.product.template as<decltype(kind)>().watch(scenario, step, move, sampler, paths);
      });
    }
  }

  /// A GPU has a loop for each model and each product that watches the path. A CPU's batch hides the cost of
  /// choosing at each step, and so does Sobol's bridge.
  FURROW_INLINE static void simulate(const PathOption& option, const Scenario& scenario, Sampler& sampler,
                                     Paths& paths) {
    if constexpr (on_gpu && std::is_same_v<Sampler, PseudoSampler>) {
      Models::choose(option.model, [&](auto model) FURROW_INLINE_LAMBDA {
        using Model = Kinds<decltype(model)>;
        bool watched = false;
        Products::choose(option.product, [&](auto product) FURROW_INLINE_LAMBDA {
          if constexpr (decltype(product)::watches_path) {
            walk<Model, Kinds<decltype(product)>>(0, 0, option, scenario, sampler, paths);
            watched = true;
          }
        });
        if (!watched) walk<Model, Kinds<Product>>(0, 0, option, scenario, sampler, paths);
      });
    } else {
      walk<Models, Products>(option.model, option.product, option, scenario, sampler, paths);
    }
  }

  /// A batch of samples: each series, then the chance of paying.
  using Samples = Array<Batch, most_outputs + 2>;

  FURROW_INLINE void sample(const PathOption& option, const Lane& lane, u32 offset, Samples& values) const {
    const int paid = layout.outputs + 1;
    for (int series = 0; series <= paid; ++series) values[series] = all_paths(0);
    const double share = twins == 1 ? 1 : 0.5;
    for (u32 run = 0; run < option.scenarios * twins; ++run) {
      const Scenario& scenario = scenarios[option.first_scenario + run / twins];
      Sampler sampler(tables, lane, offset, run % twins != 0);
      Paths paths;
      simulate(option, scenario, sampler, paths);

      Batch value;
      Batch chance_paid;
      Batch control;
      Products::choose(option.product, [&](auto kind) FURROW_INLINE_LAMBDA {
        const auto product = scenario.product.template as<decltype(kind)>();
        const Scenario terms = scenario;
        for_each_path([&](int path) FURROW_INLINE_LAMBDA {
          const Payoff payoff = product.pay(terms, paths, path);
          value[path] = payoff.value;
          chance_paid[path] = payoff.chance_paid;
          control[path] = payoff.control;
        });
      });
      const auto add = [&](int series, double weight, const Batch& more) FURROW_INLINE_LAMBDA {
        for_each_path([&](int path) FURROW_INLINE_LAMBDA {
          values[series][path] = fma(weight, more[path], values[series][path]);
        });
      };
      if (run < twins) {
        add(price_output, share, value);
        add(layout.outputs, share, control);
        add(paid, 1, chance_paid);
      }
      for (int greek = delta_output; greek < layout.outputs; ++greek)
        add(greek, share * scenario.weights[greek], value);
    }
  }

  FURROW_INLINE void operator()(Unit unit, SharedTally tally, const RecordSink& records) const {
    const PathOption option = options[unit.group];
    if (option.scenarios == 0) return;
    const u64 first = unit.index / Sampler::replicates * option.lane_samples;
    const Lane lane{option.key,   static_cast<u32>(unit.index % Sampler::replicates),
                    first,        static_cast<u32>(lesser<u64>(samples - first, option.lane_samples)),
                    option.steps, option.factors};

    // Each series has four sums, for the four paths of a draw, so that a CPU can add them at once.
    using Quad = Array<double, 4>;
    Array<Quad, most_outputs + 2> sums{};
    Array<Quad, most_outputs + 2>
        squares{};  // In the place of the chance of paying: the price times the control.
    const int paid = layout.outputs + 1;
    for (u32 offset = 0; offset < lane.count; offset += batch) {
      Samples values;
      sample(option, lane, offset, values);
      for (int series = 0; series <= paid; ++series) {
        for (u32 path = lane.count - offset; path < batch; ++path) values[series][static_cast<int>(path)] = 0;
      }
      for (int series = 0; series <= paid; ++series) {
        const Batch& left = values[series == paid ? price_output : series];
        const Batch& right = values[series == paid ? layout.outputs : series];
        for (int quad = 0; quad < batch; quad += 4) {
          FURROW_UNROLL
          for (int path = 0; path < 4; ++path) {
            sums[series][path] += values[series][quad + path];
            squares[series][path] = fma(left[quad + path], right[quad + path], squares[series][path]);
          }
        }
      }
    }

    const auto total = [](const Quad& parts)
                           FURROW_INLINE_LAMBDA { return (parts[0] + parts[1]) + (parts[2] + parts[3]); };
    if (!(total(squares[price_output]) < 1e300)) return records.report_fault();
    tally.add(PathTally::paths, u64{lane.count} * twins);
    tally.add(PathTally::paid, static_cast<u64>(::floor(total(sums[paid]) * PathTally::paid_scale + 0.5)));
    if (layout.control) option.sum_of_squares.add(total(squares[paid]), tally.from(layout.products()));
    if (Sampler::replicates > 1) tally.add(layout.replicate_count(lane.replicate), lane.count);
    for (int series = 0; series < layout.series(); ++series) {
      option.sum.add(total(sums[series]), tally.from(PathTally::sum(series)));
      option.sum_of_squares.add(total(squares[series]), tally.from(PathTally::squares(series)));
      if (Sampler::replicates > 1)
        option.sum.add(total(sums[series]), tally.from(layout.replicate_sum(lane.replicate, series)));
    }
  }
};

}  // namespace furrow::jobs::price
