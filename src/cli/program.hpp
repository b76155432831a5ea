// The program, for a script that has arguments of its own for it.
#pragma once

#include "cluster/cluster.hpp"

namespace furrow {

/// What a command line starts from.
struct Presets {
  Options::Given options{};  ///< Context::presets.
  Options::Files files{};    ///< Inputs that are in memory, for a job's own command.
};

int run_program(int argc, char** argv, const std::vector<JobType>& jobs, const Presets& presets);

/// Says why, and exits. Other threads may be stuck in MPI or in a kernel, so nothing is unwound.
[[noreturn]] void end_at_once(const Fatal& fatal);

}  // namespace furrow
