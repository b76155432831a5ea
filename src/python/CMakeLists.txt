# The Python package. pip installs it; any other build leaves it in python/furrow, ready to import.
set(Python_FIND_UNVERSIONED_NAMES FIRST)
find_package(Python 3.10 COMPONENTS Interpreter)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_DIR
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(nanobind_DIR)
  find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
endif()
if(NOT nanobind_DIR OR NOT Python_FOUND)
  set(needs "Python 3.10 or later, its headers (on Debian or Ubuntu: sudo apt install python3-dev), and nanobind")
  if(FURROW_PYTHON)
    message(FATAL_ERROR "The Python package needs ${needs}")
  endif()
  message(STATUS "furrow: built without the Python package, which needs ${needs}")
  return()
endif()
find_package(nanobind CONFIG REQUIRED)

# nanobind's own sources are not held to furrow's warnings. A run's time goes neither to them nor to the module's.
get_directory_property(own_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
nanobind_add_module(furrow_python NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${own_options}")

set(package ${PROJECT_BINARY_DIR}/python/furrow)
set_target_properties(furrow_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_options(furrow_python PRIVATE ${own_options})
target_include_directories(furrow_python PRIVATE .)
get_target_property(jobs furrow LINK_LIBRARIES)
target_link_libraries(furrow_python PRIVATE ${jobs} furrow_internals ${CMAKE_DL_LIBS})
if(FURROW_WITH_CUDA)
  target_link_libraries(furrow_python PRIVATE CUDA::toolkit)
endif()
# Another module in the process may have its own CUDA runtime or fmt.
target_link_options(furrow_python PRIVATE LINKER:--exclude-libs,ALL)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
furrow_add_batch(furrow_python python ${sources})

install(TARGETS furrow_python LIBRARY DESTINATION furrow COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION furrow COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/slurm DESTINATION furrow COMPONENT python EXCLUDE_FROM_ALL
        USE_SOURCE_PERMISSIONS)

file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/furrow/[a-z]* ${PROJECT_SOURCE_DIR}/python/furrow/_*.py*)
foreach(entry ${entries} ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/slurm)
  cmake_path(GET entry FILENAME name)
  file(CREATE_LINK ${entry} ${package}/${name} SYMBOLIC)
endforeach()
