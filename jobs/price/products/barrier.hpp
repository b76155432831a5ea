// Options that a barrier knocks out or in. A path carries its chance of not having hit, given its steps'
// ends.
#pragma once

#include "price/products/product.hpp"

namespace furrow::jobs::price {

struct Barrier : Product {
  static constexpr const char* name = "barrier";
  static constexpr bool watches_path = true;
  static std::vector<std::string> columns() {
    return {"barrier", "barrier_type", "rebate", "fixings", "first_fixing"};
  }
  /// The `level` of a prepared barrier that is hit, times its side. No price is this far from another.
  static constexpr double already_hit = 1000;

  double level;  ///< Once prepared, as a growth.
  double side;   ///< 1: the barrier is below.
  double knocks_in;
  double rebate;
  // Prepared.
  double is_continuous = 0;
  double has_vanilla_control = 0;

  static Barrier read(const Row& row, const Contract& /*contract*/) {
    const std::size_t type = choice_in(row, "barrier_type", {"down-out", "down-in", "up-out", "up-in"});
    return {{},
            plain_number(row, "barrier", smallest_price, largest_price),
            type < 2 ? 1.0 : -1.0,
            static_cast<double>(type % 2),
            row.has("rebate") ? plain_number(row, "rebate", 0, largest_price) : 0};
  }

  [[nodiscard]] bool is_past(const Contract& contract) const { return side * (contract.spot - level) <= 0; }

  /// Between its fixings, a barrier does not see the price.
  [[nodiscard]] bool is_hit(const Contract& contract) const {
    return is_past(contract) && (contract.fixings == 0 || contract.first_fixing == 0);
  }

  [[nodiscard]] ProductTraits traits(const Contract& contract) const {
    return {.is_bounded = !contract.is_call || (side < 0 && knocks_in == 0),
            .is_smooth = contract.fixings == 0,
            .is_settled = is_hit(contract) && knocks_in == 0,
            .wall = level,
            .side_of_wall = is_past(contract) ? -side : side,
            .largest_amount = rebate,
            .jump = is_hit(contract) ? 0 : greater(contract.sign() * (level - contract.strike), 0.0) + rebate,
            .jump_level = level};
  }

  [[nodiscard]] std::optional<double> closed_form(const Contract& contract, const Market& market) const;

  void prepare(const Contract& contract, const Schedule& /*schedule*/, const Market& market) {
    const double gap = std::fabs(log_of_moderate(level / contract.spot));
    // The sign must say which side the spot is on, whatever the logarithm's rounding.
    level = side * (is_hit(contract) ? already_hit : (is_past(contract) ? gap : -greater(gap, 1e-17)));
    is_continuous = contract.fixings == 0 ? 1 : 0;
    has_vanilla_control = market.has_exact_steps && market.legs() ? 1 : 0;
  }

  [[nodiscard]] double control_mean(const Contract& contract, const Schedule& /*schedule*/,
                                    const Market& market) const {
    return has_vanilla_control != 0 ? market.legs().value_or(Legs{}).vanilla(contract) : asset_of(contract);
  }

  /// The memories are the chance of no hit so far, and today's value of 1 paid at the hit.
  FURROW_INLINE void start(Paths& paths) const {
    const double alive = side * level < already_hit ? 1 : 0;
    paths.product_memory = {all_paths(alive), all_paths(1 - alive)};
  }

  template <class Sampler>
  FURROW_INLINE void watch(const Scenario& scenario, const Step& step, const Move& move, Sampler& sampler,
                           Paths& paths) const {
    Batch& alive = paths.product_memory[0];
    Batch& at_hit = paths.product_memory[1];
    const bool pays_at_hit = rebate != 0 && knocks_in == 0;
    if (is_continuous != 0) {
      Batch hit;
      for_each_path([&](int path) FURROW_INLINE_LAMBDA {
        const double room =
            greater(distance(move.from[path]), 0.0) * greater(distance(move.before_jump[path]), 0.0);
        hit[path] = alive[path] * exp(-2 * room / (move.variance[path] + tiny));
        alive[path] -= hit[path];
      });
      if (pays_at_hit) {
        const Batch normal = sampler.normals(step.number, product_normal);
        for_each_path([&](int path) FURROW_INLINE_LAMBDA {
          at_hit[path] += hit[path] * discount_at_hit(scenario, step, move, normal[path], path);
        });
      }
    } else if (!step.ends_at_fixing) {
      return;
    }
    const double discount = pays_at_hit ? exp(-scenario.rate * (step.start + step.length)) : 0;
    for_each_path([&](int path) FURROW_INLINE_LAMBDA {
      const double hit = distance(paths.growth[path]) <= 0 ? alive[path] : 0;
      at_hit[path] = fma(hit, discount, at_hit[path]);
      alive[path] -= hit;
    });
  }

  [[nodiscard]] FURROW_INLINE Payoff pay(const Scenario& scenario, const Paths& paths, int path) const {
    const double price = final_price(scenario, paths, path);
    const double vanilla = scenario.vanilla(price);
    const double alive = paths.product_memory[0][path];
    const double in_force = knocks_in != 0 ? 1 - alive : alive;
    const double per_rebate = knocks_in != 0 ? alive * scenario.discount : paths.product_memory[1][path];
    return {fma(in_force, vanilla, rebate * per_rebate),
            (vanilla > 0 ? in_force : 0) + (rebate > 0 ? 1 - in_force : 0),
            has_vanilla_control != 0 ? vanilla : scenario.discount * price};
  }

  [[nodiscard]] FURROW_INLINE double distance(double growth) const { return side * (growth - level); }

  /// Given a hit, (time before it) / (time after it) is inverse Gaussian. This takes the mean over both roots
  /// of Michael, Schucany and Haas's transform (1976).
  [[nodiscard]] FURROW_INLINE double discount_at_hit(const Scenario& scenario, const Step& step,
                                                     const Move& move, double normal, int path) const {
    const double nearness = 1 / greater(distance(move.from[path]), 1e-20);
    const double ratio = std::fabs(distance(move.before_jump[path])) * nearness;
    const double noise = normal * normal * move.variance[path] * nearness * nearness / 2 + tiny;
    const double root = ratio + noise + sqrt_of_moderate(noise * (noise + 2 * ratio));
    const auto discount = [&](double share) FURROW_INLINE_LAMBDA {
      return exp(-scenario.rate * fma(share, step.length, step.start));
    };
    return (root * discount(1 / (1 + root)) + ratio * discount(root / fma(ratio, ratio, root))) /
           (root + ratio);
  }
};

}  // namespace furrow::jobs::price
