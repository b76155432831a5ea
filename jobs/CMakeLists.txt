# Each job is a library named furrow_<job>, made of the sources in its folder.
foreach(job pi price slime)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${job}/*.cpp ${job}/*.cu)
  if(NOT FURROW_WITH_CUDA)
    list(FILTER sources EXCLUDE REGEX "\\.cu$")
  endif()
  add_library(furrow_${job} STATIC ${sources})
  target_include_directories(furrow_${job} PUBLIC .)
  target_link_libraries(furrow_${job} PUBLIC furrow::furrow PRIVATE spdlog::spdlog Boost::headers)
  list(APPEND job_libraries furrow_${job})
endforeach()

add_executable(furrow main.cpp)
target_link_libraries(furrow PRIVATE ${job_libraries})
