add_library(furrow_runner STATIC
  cli/command_line.cpp
  cli/config.cpp
  cli/devices_command.cpp
  cli/merge_command.cpp
  cli/program.cpp
  cli/report_command.cpp
  cli/run_command.cpp
  cli/run_options.cpp
  cli/status_command.cpp
  cluster/cluster.cpp
  cluster/launcher.cpp
  cluster/lifeline.cpp
  cluster/mpi.cpp
  cluster/reducer.cpp
  device/cpu_executor.cpp
  device/host.cpp
  device/placement.cpp
  input/csv.cpp
  input/dates.cpp
  input/header.cpp
  input/numbers.cpp
  input/options.cpp
  input/table.cpp
  report/console.cpp
  report/format.cpp
  report/gnuplot.cpp
  report/history.cpp
  report/html.cpp
  report/log.cpp
  report/progress.cpp
  report/results_csv.cpp
  report/timeline.cpp
  run/attempt.cpp
  run/layout.cpp
  run/ledger.cpp
  run/loop.cpp
  run/outputs.cpp
  run/planner.cpp
  run/range_set.cpp
  run/recorder.cpp
  run/stop.cpp
  run/survey.cpp
  run/task.cpp
  run/team.cpp
  run/worker.cpp
  store/checkpoint.cpp
  store/claim.cpp
  store/file.cpp
  store/run_directory.cpp)
add_library(furrow::furrow ALIAS furrow_runner)

target_include_directories(furrow_runner PRIVATE .)
target_compile_definitions(furrow_runner PRIVATE FURROW_VERSION="${PROJECT_VERSION}")
# The runner's own code is not where the time goes, and -O1 halves its build.
target_compile_options(furrow_runner PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(furrow_runner
  PUBLIC furrow_headers
  PRIVATE MPI::MPI_CXX Threads::Threads spdlog::spdlog CLI11::CLI11 nlohmann_json::nlohmann_json Boost::headers)

if(FURROW_WITH_CUDA)
  target_sources(furrow_runner PRIVATE device/gpu_executor.cpp device/gpus.cpp)
  # Static, so that the program starts on a machine without the toolkit or a driver.
  target_link_libraries(furrow_runner PRIVATE CUDA::cudart_static)
else()
  target_sources(furrow_runner PRIVATE device/without_cuda.cpp)
endif()

if(FURROW_WITH_NCCL)
  target_sources(furrow_runner PRIVATE cluster/nccl_reducer.cpp)
  target_include_directories(furrow_runner SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
  target_link_libraries(furrow_runner PRIVATE ${NCCL_LIBRARY})
else()
  target_sources(furrow_runner PRIVATE cluster/without_nccl.cpp)
endif()
