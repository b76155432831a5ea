# furrow_add_batch(TARGET NAME SOURCE...) compiles the sources as one file, batches/NAME.cpp, since most of a source's
# time goes on the library templates that its neighbours use too. So the sources of a batch must not share a name in
# their anonymous namespaces. Their paths are relative to the current directory, which TARGET must have as an include
# directory. Unlike CMake's unity files, a batch can have flags of its own, and is the same in every checkout.
function(furrow_add_batch target name)
  set(batch ${CMAKE_CURRENT_BINARY_DIR}/batches/${name}.cpp)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE lines)
  string(JOIN "" lines ${lines})
  file(CONFIGURE OUTPUT ${batch} CONTENT "${lines}" @ONLY)
  target_sources(${target} PRIVATE ${batch})
  # GCC takes an included file for a header, in which an anonymous namespace would be a mistake.
  set_property(SOURCE ${batch} PROPERTY COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

  # Not built by default. It gives editors and clang-tidy each source's flags, in compile_commands.json.
  add_library(${name}_unbatched OBJECT EXCLUDE_FROM_ALL ${ARGN})
  foreach(property INCLUDE_DIRECTORIES LINK_LIBRARIES)
    get_property(value TARGET ${target} PROPERTY ${property})
    set_property(TARGET ${name}_unbatched PROPERTY ${property} ${value})
  endforeach()
endfunction()
