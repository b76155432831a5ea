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

  add_executable(${name} ${ARGN} ${CMAKE_CURRENT_BINARY_DIR}/${name}_source_hash.cpp)
  target_link_libraries(${name} PRIVATE furrow::furrow)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC vectorises no loop in which more than four paths meet, and threading jumps would make more.
    foreach(limit max-jump-thread-duplication-stmts=0 max-fsm-thread-path-insns=1)
      target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>--param=${limit})
    endforeach()
  endif()
  set_target_properties(${name} PROPERTIES CXX_SCAN_FOR_MODULES OFF INSTALL_RPATH_USE_LINK_PATH ON)
  # At the directory's end, when the project has set its flags.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL furrow_check_kernels ${name})")
  cmake_language(EVAL CODE "cmake_language(DEFER CALL furrow_hash_sources ${name})")
endfunction()

function(furrow_check_kernels name)
  get_property(scripts GLOBAL PROPERTY FURROW_CMAKE_DIR)
  get_property(launcher TARGET ${name} PROPERTY CUDA_COMPILER_LAUNCHER)
  set_property(TARGET ${name} PROPERTY CUDA_COMPILER_LAUNCHER bash ${scripts}/checked_nvcc.sh ${launcher})
endfunction()

function(furrow_hash_sources name)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  set(flags ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} ${CMAKE_CUDA_FLAGS} ${CMAKE_CUDA_FLAGS_${type}}
            $<TARGET_PROPERTY:${name},COMPILE_FLAGS> "$<JOIN:$<TARGET_PROPERTY:${name},COMPILE_OPTIONS>, >")
  set(definitions $<TARGET_PROPERTY:${name},COMPILE_DEFINITIONS>)
  set(includes $<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>)
  get_target_property(sources ${name} SOURCES)
  foreach(source ${sources})
    get_property(own_definitions SOURCE ${source} PROPERTY COMPILE_DEFINITIONS)
    get_property(own_includes SOURCE ${source} PROPERTY INCLUDE_DIRECTORIES)
    get_property(own_options SOURCE ${source} PROPERTY COMPILE_OPTIONS)
    get_property(own_flags SOURCE ${source} PROPERTY COMPILE_FLAGS)
    list(APPEND definitions ${own_definitions})
    list(APPEND includes ${own_includes})
    list(APPEND flags ${own_options} ${own_flags})
  endforeach()
  list(JOIN flags " " flags)

  # It runs in every build, since any header may have changed, and touches the file only if the hash has.
  get_property(scripts GLOBAL PROPERTY FURROW_CMAKE_DIR)
  set(hash_file ${CMAKE_CURRENT_BINARY_DIR}/${name}_source_hash.cpp)
  add_custom_target(${name}_source_hash
    COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} -DOUTPUT=${hash_file}
            -DBASE=${CMAKE_CURRENT_SOURCE_DIR} "-DSOURCES=$<TARGET_PROPERTY:${name},SOURCES>"
            "-DINCLUDES=${includes}" "-DDEFINITIONS=${definitions}" "-DFLAGS=${flags}"
            "-DPRECOMPILED=$<TARGET_PROPERTY:${name},PRECOMPILE_HEADERS>"
            -P ${scripts}/source_hash.cmake
    BYPRODUCTS ${hash_file} VERBATIM)
  add_dependencies(${name} ${name}_source_hash)
endfunction()
