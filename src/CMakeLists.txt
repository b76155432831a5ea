add_library(furrow_runner OBJECT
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
  forms/monte_carlo.cpp
  forms/search.cpp
  input/csv.cpp
  input/dates.cpp
  input/header.cpp
  input/number_tables.cpp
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
  run/unit_faults.cpp
  run/worker.cpp
  store/checkpoint.cpp
  store/claim.cpp
  store/file.cpp
  store/run_directory.cpp)

add_library(furrow_internals INTERFACE)
target_include_directories(furrow_internals INTERFACE .)
target_compile_definitions(furrow_internals INTERFACE FURROW_VERSION="${PROJECT_VERSION}")
target_link_libraries(furrow_internals INTERFACE MPI::MPI_CXX spdlog::spdlog CLI11::CLI11 nlohmann_json::nlohmann_json
                      Boost::headers furrow_headers)
target_link_libraries(furrow_runner PRIVATE furrow_internals)
# The runner's own code is not where the time goes, and -O1 halves its build.
target_compile_options(furrow_runner PRIVATE $<$<CONFIG:Release>:-O1>)

# The runner comes twice, so that a job can be built where the CUDA Toolkit is not: furrow::cpu and furrow::cuda.
function(add_runner kind)
  add_library(furrow_${kind} STATIC $<TARGET_OBJECTS:furrow_runner> ${ARGN})
  add_library(furrow::${kind} ALIAS furrow_${kind})
  set_target_properties(furrow_${kind} PROPERTIES EXPORT_NAME ${kind})
  target_link_libraries(furrow_${kind} PUBLIC furrow_headers
                        PRIVATE MPI::MPI_CXX Threads::Threads spdlog::spdlog $<BUILD_INTERFACE:furrow_internals>)
endfunction()

add_runner(cpu device/without_cuda.cpp cluster/without_nccl.cpp)
if(FURROW_WITH_CUDA)
  add_runner(cuda device/gpu_executor.cpp device/gpus.cpp)
  target_compile_definitions(furrow_cuda INTERFACE FURROW_WITH_CUDA)
  # Static, so that the program starts on a machine without a driver.
  target_link_libraries(furrow_cuda PRIVATE CUDA::cudart_static)
  if(FURROW_WITH_NCCL)
    target_sources(furrow_cuda PRIVATE cluster/nccl_reducer.cpp)
    target_link_libraries(furrow_cuda PRIVATE furrow::nccl)
  else()
    target_sources(furrow_cuda PRIVATE cluster/without_nccl.cpp)
  endif()
  add_library(furrow::furrow ALIAS furrow_cuda)
else()
  add_library(furrow::furrow ALIAS furrow_cpu)
endif()
