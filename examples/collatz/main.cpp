#include "collatz.hpp"

int main(int argc, char** argv) {
  const furrow::JobType job = furrow::search(
      {.name = "collatz",
       .description = "Find numbers with long Collatz trajectories",
       .options = {{.name = "steps", .placeholder = "N", .help = "The fewest steps", .fallback = "600"}}},
      [](furrow::Options& options) { return TakesLong{options.count("steps")}; });
  return furrow::run_program(argc, argv, {job});
}
