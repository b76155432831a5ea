// An MPI program that lends half of its ranks to furrow: mpirun -np 4 in_process
#include <cmath>
#include <cstdio>
#include <furrow/mpi.hpp>

#include "distance.hpp"

// Two jobs in a row: the mean distance, and then how often a distance is above that mean.
void sample(MPI_Comm half, int rank) {
  furrow::Request request{.options = {{"samples", 4e6}}, .communicator = furrow::borrow(half)};
  request.on_progress = [](const furrow::Progress& progress) {
    std::fprintf(stderr, "%.0f%% done\n", 100 * progress.share_done);
  };
  // Every rank of the half gets the outcome.
  const double mean = furrow::run(distance_job(), request).get<double>("distance");

  request.options = {{"samples", 4e6}, {"limit", mean}, {"seed", 2}};
  const double above = furrow::run(distance_job(), request).get<double>("above");
  if (rank == 0) std::printf("sampled mean %.6f\nshare above it %.6f\n", mean, above);
}

// The program's own work: the same mean, by the midpoint rule.
void integrate(MPI_Comm half, int rank, int size) {
  const int cells = 1000;
  double sum = 0;
  for (int cell = rank; cell < cells * cells; cell += size) {
    const int row = cell / cells;
    const double across = (cell % cells + 0.5) / cells;
    const double up = (row + 0.5) / cells;
    sum += 4 * (1 - across) * (1 - up) * std::hypot(across, up) / cells / cells;
  }
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, half);
  if (rank == 0) std::printf("integrated mean %.6f\n", sum);
}

int main(int argc, char** argv) {
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &threading);  // Lets furrow watch for silent ranks.
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const bool samples = rank % 2 == 0;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, samples ? 0 : 1, rank, &half);
  MPI_Comm_rank(half, &rank);
  MPI_Comm_size(half, &size);

  try {
    samples ? sample(half, rank) : integrate(half, rank, size);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Comm_free(&half);
  MPI_Finalize();
}
