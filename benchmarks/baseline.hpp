// What furrow is measured against: the plain way to do the same work.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "furrow/portable.hpp"

namespace furrow::bench {

struct Work {
  double items;
  double answer;  ///< Printed, so that the work is not optimised away and a broken baseline shows.
};

/// Does work in proportion to `scale`, and returns when it has ended.
using Baselines = std::map<std::string, std::function<Work(u64 scale)>>;

Baselines plain_cpu_baselines();
Baselines plain_gpu_baselines();
Baselines bare_gpu_baselines();

/// The option of the price baselines. bench.py gives furrow the same.
inline constexpr double spot = 100;
inline constexpr double strike = 100;
inline constexpr double rate = 0.05;
inline constexpr double vol = 0.2;

/// The examples' defaults. Like any program's options, they are not known to the compiler.
inline volatile double thickness = 1;
inline volatile double albedo = 0.9;
inline volatile u64 slab_key = 1;
inline volatile u64 collatz_steps = 600;
inline constexpr u64 collatz_start = u64{1} << 40;

}  // namespace furrow::bench
