# furrow_add_job(NAME SOURCE...) makes the program NAME. Its sources are compiled by nvcc where furrow and the job
# both have CUDA, and as C++ otherwise. A hash of them becomes part of the version of each of its jobs.
set_property(GLOBAL PROPERTY FURROW_CMAKE_DIR ${CMAKE_CURRENT_LIST_DIR})

# A macro, because a language must be enabled in the caller's directory.
macro(furrow_add_job name)
  get_property(FURROW_CMAKE_DIR GLOBAL PROPERTY FURROW_CMAKE_DIR)
  if(TARGET furrow::cuda AND NOT FURROW_WITH_CUDA)
    include(${FURROW_CMAKE_DIR}/cuda.cmake)
  endif()
  furrow_make_program(${name} ${ARGN})
endmacro()

function(furrow_make_program name)
  set(compiled ${ARGN})
  list(FILTER compiled INCLUDE REGEX "\\.(cpp|cc|cxx|cu)$")
  if(TARGET furrow::cuda)
    set_source_files_properties(${compiled} PROPERTIES LANGUAGE CUDA)
  else()
    set_source_files_properties(${compiled} PROPERTIES LANGUAGE CXX)
  endif()

  set(files)
  foreach(file ${ARGN})
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    list(APPEND files ${file})
  endforeach()
  set(hash_file ${CMAKE_CURRENT_BINARY_DIR}/${name}_source_hash.cpp)
  add_executable(${name} ${ARGN} ${hash_file})
  target_link_libraries(${name} PRIVATE furrow::furrow)
  set_target_properties(${name} PROPERTIES CXX_SCAN_FOR_MODULES OFF INSTALL_RPATH_USE_LINK_PATH ON)

  # It runs in every build, since any header may have changed, and touches the file only if the hash has.
  add_custom_target(${name}_source_hash
    COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} -DOUTPUT=${hash_file} "-DSOURCES=${files}"
            "-DINCLUDES=$<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>"
            "-DDEFINITIONS=$<TARGET_PROPERTY:${name},COMPILE_DEFINITIONS>"
            "-DFLAGS=${CMAKE_CXX_FLAGS} ${CMAKE_CUDA_FLAGS} $<JOIN:$<TARGET_PROPERTY:${name},COMPILE_OPTIONS>, >"
            -P ${FURROW_CMAKE_DIR}/source_hash.cmake
    BYPRODUCTS ${hash_file} VERBATIM)
  add_dependencies(${name} ${name}_source_hash)
endfunction()
