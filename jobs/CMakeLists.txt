find_package(OpenMP REQUIRED COMPONENTS CXX)

# Each folder is a library named furrow_<folder>.
set(jobs pi price rngtest slime stream)
foreach(folder common ${jobs})
  add_library(furrow_${folder} STATIC)
  target_include_directories(furrow_${folder} PUBLIC .)
  target_link_libraries(furrow_${folder} PUBLIC furrow::furrow PRIVATE spdlog::spdlog Boost::headers)
endforeach()

if(FURROW_WITH_CUDA)
  target_link_libraries(furrow_common PRIVATE CUDA::curand)
  # Left alone, nvcc takes too few for the first and too many for the others.
  file(GLOB engine_kernels price/engine/*_paths.cu price/dated/price_kernels.cu price/assets/notes.cu
       price/assets/exercises.cu price/grid/kernel.cu)
  set_source_files_properties(price/european.cu PROPERTIES COMPILE_OPTIONS -maxrregcount=128)
  set_source_files_properties(${engine_kernels} PROPERTIES COMPILE_OPTIONS -maxrregcount=128)
  set_source_files_properties(price/engine/bridged_greeks.cu price/dated/greek_kernels.cu
                              price/assets/note_greeks.cu price/assets/exercise_greeks.cu
                              PROPERTIES COMPILE_OPTIONS -maxrregcount=255)
endif()
target_link_libraries(furrow_pi PUBLIC furrow_common)
target_link_libraries(furrow_rngtest PUBLIC furrow_common)
target_link_libraries(furrow_stream PUBLIC furrow_common PRIVATE OpenMP::OpenMP_CXX)

# A source that instantiates a kernel is compiled alone, so that its neighbours have no say in what is inlined.
foreach(folder common ${jobs})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp ${folder}/*.cu)
  if(NOT FURROW_WITH_CUDA)
    list(FILTER sources EXCLUDE REGEX "\\.cu$")
  endif()
  set(batch "")
  foreach(source ${sources})
    file(STRINGS ${source} launches REGEX "[.>]bind\\(|for_each_index\\(|bind_paths<.*>\\(const|run_units\\(|launch_on_cpu\\(|vectorised\\(")
    if(launches OR source MATCHES "\\.cu$")
      target_sources(furrow_${folder} PRIVATE ${source})
    else()
      list(APPEND batch ${source})
    endif()
  endforeach()
  if(batch)
    furrow_add_batch(furrow_${folder} ${folder} ${batch})
  endif()
endforeach()

add_executable(furrow main.cpp)
list(TRANSFORM jobs PREPEND furrow_)
target_link_libraries(furrow PRIVATE ${jobs})
