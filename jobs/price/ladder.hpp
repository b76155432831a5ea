// The scenarios of --shock: every combination of some moves of the market.
#pragma once

#include <map>
#include <mutex>

#include "furrow/options.hpp"
#include "price/contract.hpp"

namespace furrow::jobs::price {

struct Shock {
  double size = 0;
  bool is_relative = false;

  [[nodiscard]] double on(double value) const {
    return is_relative ? value * (1 + size / 100) : value + size;
  }
  /// "-10%" or "0.05".
  [[nodiscard]] std::string text() const;
};

class Ladder {
 public:
  enum What : std::uint8_t { spot, vol, rate, dividend };
  static constexpr std::array names = {"spot", "vol", "rate", "dividend"};

  struct Axis {
    What what;
    std::vector<Shock> shocks;
  };

  /// Throws InputError, also if a shock takes one of the rows out of range.
  Ladder(Options& options, const std::vector<Contract>& contracts);

  /// In the order that they were given. The first changes slowest.
  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  /// 0 without --shock.
  [[nodiscard]] u32 scenarios() const { return scenarios_; }
  [[nodiscard]] const Shock& shock(u32 scenario, std::size_t axis) const;
  /// "spot -10%, vol 0.05".
  [[nodiscard]] std::string moves_of(u32 scenario, std::size_t first_axis = 0) const;
  [[nodiscard]] bool moves_nothing(u32 scenario) const;

  /// May be called for different rows at once.
  [[nodiscard]] Contract shocked(Contract contract, u32 scenario) const;

  /// Names the first scenarios that leave a local-vol row's quotes an arbitrage, and those quotes. The local
  /// vols are then those of the nearest surface that has none.
  [[nodiscard]] std::vector<std::string> arbitrages(const std::vector<Contract>& contracts) const;

 private:
  [[nodiscard]] std::shared_ptr<const Surface> shocked(const std::shared_ptr<const Surface>& surface,
                                                       const Shock& shock) const;
  void check_range(Options& options, const Contract& contract) const;

  std::vector<Axis> axes_;
  u32 scenarios_ = 0;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<const Surface*, const Shock*>, std::shared_ptr<const Surface>> surfaces_;
};

Option shock_option();

}  // namespace furrow::jobs::price
