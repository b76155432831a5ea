add_executable(baseline baseline.cpp plain_cpu.cpp)
target_include_directories(baseline PRIVATE ../examples ../jobs)
target_link_libraries(baseline PRIVATE furrow::furrow)
if(FURROW_WITH_CUDA)
  # Built as their author would build them, without furrow's floating-point flags.
  add_library(plain_gpu OBJECT plain_gpu.cu)
  target_include_directories(plain_gpu PRIVATE ../include ../jobs)
  target_sources(baseline PRIVATE bare_gpu.cu)
  target_link_libraries(baseline PRIVATE plain_gpu CUDA::curand)
endif()

add_executable(bare-price bare_price.cpp)
target_link_libraries(bare-price PRIVATE furrow_price furrow_internals)

add_executable(small-job small_job.cpp)
target_link_libraries(small-job PRIVATE furrow_pi furrow_price)

furrow_add_job(example-peers example_peers/main.cpp)
furrow_add_job(slab ../examples/slab/main.cpp)
furrow_add_job(collatz ../examples/collatz/main.cpp)
furrow_add_job(form-rates forms/main.cpp)
