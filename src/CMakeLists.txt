file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
# These depend on what the build has. add_runner takes them, below.
list(REMOVE_ITEM sources device/gpu_executor.cpp device/gpus.cpp device/without_cuda.cpp cluster/nccl_reducer.cpp
     cluster/without_nccl.cpp)
list(FILTER sources EXCLUDE REGEX "^python/")
add_library(furrow_runner OBJECT)

add_library(furrow_internals INTERFACE)
target_include_directories(furrow_internals INTERFACE .)
target_compile_definitions(furrow_internals INTERFACE FURROW_VERSION="${PROJECT_VERSION}")
target_link_libraries(furrow_internals INTERFACE MPI::MPI_CXX spdlog::spdlog CLI11::CLI11 nlohmann_json::nlohmann_json
                      Boost::headers furrow_headers)
target_link_libraries(furrow_runner PRIVATE furrow_internals)

# Takes the sources whose paths match.
macro(add_runner_batch name paths optimisation)
  set(batch ${sources})
  list(FILTER batch INCLUDE REGEX "${paths}")
  list(REMOVE_ITEM sources ${batch})
  furrow_add_batch(furrow_runner ${name} ${batch})
  set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/batches/${name}.cpp
               APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:${optimisation}>)
endmacro()
# A run's time does not go to the first two, and -O1 builds sooner.
add_runner_batch(front "^cli/" -O1)
add_runner_batch(run "^(report|store|run)/" -O1)
add_runner_batch(forms "^forms/" -O2)
add_runner_batch(base "." -O2)

# A folder may include only those before it.
set(layers base work input store device cluster report forms run cli python)
file(GLOB_RECURSE layered CONFIGURE_DEPENDS *.cpp *.hpp)
add_custom_command(OUTPUT layers.checked DEPENDS ${layered} ${PROJECT_SOURCE_DIR}/cmake/check_layers.cmake
                   COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} "-DLAYERS=${layers}"
                           -P ${PROJECT_SOURCE_DIR}/cmake/check_layers.cmake
                   COMMAND ${CMAKE_COMMAND} -E touch layers.checked
                   COMMENT "Checking the layers of src/" VERBATIM)
add_custom_target(furrow_layers DEPENDS layers.checked)
add_dependencies(furrow_runner furrow_layers)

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
