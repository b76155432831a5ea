#include "slab.hpp"

int main(int argc, char** argv) {
  const furrow::JobType job = furrow::monte_carlo(
      {.name = "slab",
       .description = "Send particles through a slab",
       .options =
           {{.name = "thickness", .placeholder = "T", .help = "In mean free paths", .fallback = "1"},
            {.name = "albedo", .placeholder = "A", .help = "Chance of scattering", .fallback = "0.9"}}},
      {"transmitted", "reflected"}, [](furrow::Options& options) {
        return Slab{options.real("thickness", 0, 100), options.real("albedo", 0, 1)};
      });
  return furrow::run_program(argc, argv, {job});
}
