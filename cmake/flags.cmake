# What any code that includes furrow's headers needs: above all, no fused multiply-add that the source does not
# spell out, since that is what makes a CPU's and a GPU's bits agree.
add_library(furrow_headers INTERFACE)
target_include_directories(furrow_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(furrow_headers INTERFACE cxx_std_20)
target_compile_options(furrow_headers INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno;-fno-trapping-math>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;-Wno-deprecated-gpu-targets;--Werror=cross-execution-space-call>"
  # nvcc only warns of these calls between host and device code, and then drops the code around them.
  "$<$<COMPILE_LANGUAGE:CUDA>:--diag-error=20011$<COMMA>20013$<COMMA>20014$<COMMA>20015>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-ffp-contract=off$<COMMA>-fno-math-errno$<COMMA>-fno-trapping-math>"
  $<$<CONFIG:>:-O3>)

# The Python module links the same objects as the program. No other library replaces a function of theirs, so the
# compiler may still inline it.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wconversion;-Wno-missing-field-initializers>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)  # GCC 12 raises it falsely inside std::string.
endif()
if(FURROW_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()
