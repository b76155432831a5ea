// The one figure of a row's prices that its payoff looks at, and its slope by each price's logarithm.
#pragma once

#include "price/assets/row.hpp"

namespace furrow::jobs::price::multi {

/// Calls work(0) to work(count - 1). A few are unrolled, so that a GPU keeps their batches in registers.
template <u32 Capacity, class Work>
FURROW_BATCHED void for_assets(u32 count, const Work& work) {
  if constexpr (on_gpu && Capacity < most_assets) {
    FURROW_UNROLL
    for (int asset = 0; asset < static_cast<int>(Capacity); ++asset) {
      if (asset < static_cast<int>(count)) work(asset);
    }
  } else {
    for (int asset = 0; asset < static_cast<int>(count); ++asset) work(asset);
  }
}

template <u32 Capacity>
struct IndexOf {
  Index index;
  u32 assets;
  const AssetTerms* terms;

  [[nodiscard]] FURROW_BATCHED bool is_extreme() const {
    return index == Index::highest || index == Index::lowest;
  }

  /// The index if it is a sum, and otherwise its logarithm. logs[asset] is the logarithm of a price.
  template <class Logs>
  [[nodiscard]] FURROW_BATCHED Batch level(const Logs& logs) const {
    Batch level = is_extreme() ? value_of(logs[0]) : all_paths(0);
    const auto fold = [&](const auto& join) {
      for_assets<Capacity>(assets, [&](int asset) { join(asset, value_of(logs[asset])); });
    };
    if (index == Index::lowest) {
      fold([&](int asset, const Batch& own) {
        if (asset != 0) level = each([](double x, double y) { return x < y ? x : y; }, level, own);
      });
    } else if (index == Index::highest) {
      fold([&](int asset, const Batch& own) {
        if (asset != 0) level = max(level, own);
      });
    } else if (index == Index::sum) {
      fold([&](int asset, const Batch& own) { level = fma(terms[asset].weight, exp(own), level); });
    } else {
      fold([&](int asset, const Batch& own) { level = fma(terms[asset].weight, own, level); });
    }
    return level;
  }

  template <class Level>
  [[nodiscard]] FURROW_BATCHED Level amount(const Level& level) const {
    return index == Index::sum ? level : exp(min(level, 700.0));
  }

  /// How a figure that changes at `speed` with the level changes with each price's logarithm.
  class Pull {
   public:
    template <class Logs>
    FURROW_BATCHED Pull(const IndexOf& of, const Logs& logs, const Batch& level, const Batch& speed)
        : of_(of), level_(level), speed_(speed) {
      if (!of.is_extreme()) return;
      // Assets that tie share it.
      Batch leaders = all_paths(0);
      for_assets<Capacity>(of.assets, [&](int asset) { leaders += leading(value_of(logs[asset]), 1.0); });
      if (any(leaders > 1.0)) speed_ = speed * inverse<true>(leaders);
    }

    [[nodiscard]] FURROW_BATCHED Batch on(int asset, const Batch& own_log) const {
      if (of_.is_extreme()) return leading(own_log, speed_);
      const Batch weighted = of_.terms[asset].weight * speed_;
      return of_.index == Index::sum ? weighted * exp(own_log) : weighted;
    }

   private:
    template <class Value>
    [[nodiscard]] FURROW_BATCHED Batch leading(const Batch& own_log, const Value& value) const {
      return each([](double x, double y, double z) { return quick::either(x == y, z, 0.0); }, own_log, level_,
                  value);
    }

    IndexOf of_;
    Batch level_;
    Batch speed_;
  };
};

}  // namespace furrow::jobs::price::multi
