find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB unit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/*.cpp)
# These have names that the others use for something else.
set(apart unit/derivatives_test.cpp unit/forms_test.cpp unit/math_test.cpp unit/normal_table_test.cpp unit/quick_math_test.cpp unit/sobol_test.cpp)
list(REMOVE_ITEM unit_tests ${apart})
add_executable(unit-tests ${apart})
target_include_directories(unit-tests PRIVATE . ../src)
target_compile_options(unit-tests PRIVATE -O1)
target_link_libraries(unit-tests PRIVATE furrow_price furrow_rngtest furrow_slime furrow_stream GTest::gtest_main nlohmann_json::nlohmann_json
                      Boost::headers)
if(FURROW_WITH_CUDA)
  target_link_libraries(unit-tests PRIVATE CUDA::toolkit)
endif()
furrow_add_batch(unit-tests unit ${unit_tests})
gtest_discover_tests(unit-tests)

add_executable(probe support/probe.cpp)
target_link_libraries(probe PRIVATE furrow::furrow)

# Objects, so that the stand-in for GPUs can link them too.
add_library(chain_job OBJECT support/chain/main.cpp)
if(FURROW_WITH_CUDA)
  target_sources(chain_job PRIVATE support/chain/kernel.cu)
endif()
target_link_libraries(chain_job PUBLIC furrow::furrow)
add_executable(chain)
target_link_libraries(chain PRIVATE chain_job)

file(GLOB caller_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} support/caller/*.cpp)
add_library(caller_objects OBJECT)
target_include_directories(caller_objects PRIVATE .)
target_compile_options(caller_objects PRIVATE -O0)
target_link_libraries(caller_objects PUBLIC furrow_pi furrow_price furrow_slime MPI::MPI_CXX)
if(FURROW_WITH_CUDA)
  target_link_libraries(caller_objects PRIVATE CUDA::toolkit)
endif()
furrow_add_batch(caller_objects caller ${caller_sources})
add_executable(caller)
target_link_libraries(caller PRIVATE caller_objects)

furrow_add_job(forms support/forms/main.cpp)

add_library(faults MODULE support/faults.cpp)
set_target_properties(faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_link_libraries(faults PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})

add_subdirectory(gpu_stand_in)
