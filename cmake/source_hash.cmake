# Writes OUTPUT, which says what a program is made of: SOURCES, every header that they include but the system's and
# furrow's, and the macros that the build defines. No hash depends on a path, or on whether the build has CUDA, so
# another build of the same sources resumes the same runs.
#
# furrow::source_list has a line for each of those, with the hash of its tokens and its name. furrow::source_hash is
# one hash of all their bytes, by which a run of format 1 knows its program.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/token_hash.cmake)

set(sources)
foreach(file ${SOURCES})
  cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${BASE} NORMALIZE)
  list(APPEND sources ${file})
endforeach()
list(REMOVE_ITEM sources ${OUTPUT})
set(compiled ${sources})
list(FILTER compiled INCLUDE REGEX "\\.(cpp|cc|cxx|cu)$")

string(REGEX REPLACE "(^| )-D +" " -D" FLAGS "${FLAGS}")
separate_arguments(macros UNIX_COMMAND "${FLAGS}")
list(FILTER macros INCLUDE REGEX "^-D")
list(TRANSFORM DEFINITIONS PREPEND -D)
list(APPEND macros ${DEFINITIONS})
list(FILTER macros EXCLUDE REGEX "^-D(FURROW_WITH_CUDA|_FORTIFY_SOURCE=.*|NDEBUG)?$")
list(REMOVE_DUPLICATES macros)

set(search)
foreach(directory ${INCLUDES})
  if(EXISTS ${directory}/furrow/job.hpp)
    list(APPEND search -idirafter ${directory})
  elseif(NOT EXISTS ${directory}/cuda_runtime.h)
    list(APPEND search -I${directory})
  endif()
endforeach()

# Sets `result` to the files that the sources include, with these more flags.
function(list_included result)
  # -MG lists a header that only nvcc would find, where -MM alone would fail.
  set(scan ${COMPILER} -std=c++20 -MM -MG -w ${macros} ${search} ${ARGN} -x c++ ${compiled})
  execute_process(COMMAND ${scan} OUTPUT_VARIABLE rules COMMAND_ERROR_IS_FATAL ANY)
  # What only nvcc's two passes include. An #error for a false nvcc does not keep the compiler from listing it.
  foreach(architecture -U__CUDA_ARCH__ -D__CUDA_ARCH__=900)
    execute_process(COMMAND ${scan} -D__CUDACC__ -D__NVCC__ ${architecture} OUTPUT_VARIABLE more ERROR_QUIET)
    string(APPEND rules "${more}")
  endforeach()
  string(REPLACE "\\\n" " " rules "${rules}")
  separate_arguments(files UNIX_COMMAND "${rules}")
  set(${result} ${files} PARENT_SCOPE)
endfunction()

list_included(included)
set(files ${sources} ${included})
list(REMOVE_DUPLICATES files)

set(parts ${macros})
foreach(file IN LISTS files)
  if(IS_ABSOLUTE ${file} AND EXISTS ${file})
    file(SHA256 ${file} part)
    list(APPEND parts ${part})
  endif()
endforeach()
string(SHA256 hash "${parts}")
string(SUBSTRING ${hash} 0 16 hash)

# Headers that flags or precompiling bring in. Format 1's hash has none of them.
string(REPLACE "SHELL:" "" FLAGS "${FLAGS}")
separate_arguments(words UNIX_COMMAND "${FLAGS}")
string(REGEX MATCHALL "(^|;)-(I|iquote|include|imacros);?[^;]+" header_flags "${words}")
foreach(header ${PRECOMPILED})
  string(REGEX REPLACE "^[<\"]|[>\"]$" "" header ${header})
  list(APPEND header_flags -include ${header})
endforeach()
if(header_flags)
  list_included(included ${header_flags})
endif()
set(found)
foreach(file IN LISTS files included)
  # CMake's wrapper of precompiled headers holds their paths.
  if(IS_ABSOLUTE ${file} AND EXISTS ${file} AND NOT file MATCHES "/cmake_pch\\.hxx[^/]*$")
    cmake_path(NORMAL_PATH file)
    list(APPEND found ${file})
  endif()
endforeach()

function(add_line hash name)
  string(SUBSTRING ${hash} 0 16 hash)
  string(REGEX REPLACE "[\"\\]" "\\\\\\0" name "${name}")
  set(lines "${lines}\n    \"${hash} ${name}\\n\"" PARENT_SCOPE)
endfunction()

cmake_path(GET OUTPUT PARENT_PATH build)
list(REMOVE_DUPLICATES found)
foreach(file IN LISTS found)
  if(file IN_LIST included OR file MATCHES "\\.(cpp|cc|cxx|cu|h|hh|hpp|hxx|cuh)$")
    furrow_token_hash(${file} part)
  else()
    file(SHA256 ${file} part)
  endif()
  # A generated file is named from the build's directory, which may be anywhere.
  cmake_path(IS_PREFIX build ${file} generated)
  cmake_path(IS_PREFIX build ${BASE} holds_project)
  if(generated AND NOT holds_project)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${build})
  else()
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${BASE})
  endif()
  add_line(${part} ${file})
endforeach()
string(SHA256 part "${macros}")
add_line(${part} "the build's -D macros")

file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
#include <cstdint>
namespace furrow {
extern const std::uint64_t source_hash;
const std::uint64_t source_hash = 0x@hash@;
extern const char source_list[];
const char source_list[] =@lines@;
}
]])
