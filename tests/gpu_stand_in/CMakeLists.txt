# furrow-stand-in is linked from the very objects that make furrow, and these, which take the place of the CUDA
# runtime, NCCL and cuRAND's GPU generators. stand_in.hpp describes it. It is never installed.
#
# If the linker finds cudaMalloc defined twice, furrow has begun to make a CUDA call that the stand-in lacks, and that
# call has drawn the real runtime in. Add it here.

# Only GCC can clear a struct's padding, whose leftovers would pass for pointers.
if(NOT FURROW_WITH_CUDA OR NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  return()
endif()

get_target_property(furrow_libraries furrow LINK_LIBRARIES)

add_library(gpu_stand_in OBJECT host_kernels.cpp)
target_include_directories(gpu_stand_in PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_compile_options(gpu_stand_in PUBLIC -O1)
target_link_libraries(gpu_stand_in PUBLIC ${furrow_libraries} CUDA::curand MPI::MPI_CXX ${CMAKE_DL_LIBS})
set(runtime curand.cpp devices.cpp launches.cpp memory.cpp streams.cpp)
if(FURROW_WITH_NCCL)
  list(APPEND runtime nccl.cpp)
  target_link_libraries(gpu_stand_in PUBLIC furrow::nccl)
endif()
furrow_add_batch(gpu_stand_in stand_in ${runtime})
foreach(call CreateGenerator DestroyGenerator SetStream Generate GenerateLongLong GenerateUniform GenerateUniformDouble
        GenerateNormal GenerateNormalDouble GenerateLogNormal GenerateLogNormalDouble GeneratePoisson)
  target_link_options(gpu_stand_in INTERFACE LINKER:--wrap=curand${call})
endforeach()

add_executable(furrow-stand-in ${PROJECT_SOURCE_DIR}/jobs/main.cpp)
target_link_libraries(furrow-stand-in PRIVATE gpu_stand_in)

add_executable(chain-stand-in)
target_link_libraries(chain-stand-in PRIVATE chain_job gpu_stand_in)

add_executable(caller-stand-in)
target_link_libraries(caller-stand-in PRIVATE caller_objects gpu_stand_in)

add_executable(stand-in-misuse misuse.cpp)
target_compile_definitions(stand-in-misuse PRIVATE $<$<BOOL:${FURROW_WITH_NCCL}>:STAND_IN_HAS_NCCL>)
target_link_libraries(stand-in-misuse PRIVATE gpu_stand_in)
