# Writes OUTPUT, which defines furrow::source_hash: a hash of SOURCES, of every header that they include but the
# system's and furrow's, and of the macros that the build defines. It depends on no path, and not on whether the
# build has CUDA, so another build of the same sources resumes the same runs.
cmake_minimum_required(VERSION 3.25)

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

# -MG lists a header that only nvcc would find, where -MM alone would fail.
set(scan ${COMPILER} -std=c++20 -MM -MG -w ${macros} ${search} -x c++ ${compiled})
execute_process(COMMAND ${scan} OUTPUT_VARIABLE rules COMMAND_ERROR_IS_FATAL ANY)
# What only nvcc's two passes include. An #error for a false nvcc does not keep the compiler from listing it.
foreach(architecture -U__CUDA_ARCH__ -D__CUDA_ARCH__=900)
  execute_process(COMMAND ${scan} -D__CUDACC__ -D__NVCC__ ${architecture} OUTPUT_VARIABLE more ERROR_QUIET)
  string(APPEND rules "${more}")
endforeach()
string(REPLACE "\\\n" " " rules "${rules}")
separate_arguments(files UNIX_COMMAND "${rules}")
list(PREPEND files ${sources})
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
file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
#include <cstdint>
namespace furrow {
extern const std::uint64_t source_hash;
const std::uint64_t source_hash = 0x@hash@;
}
]])
