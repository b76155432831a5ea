# None of these may build.
furrow_add_job(unwarned unwarned.cu)
furrow_add_job(warned warned.cu)

add_library(plain_target OBJECT plain_target.cu)
target_link_libraries(plain_target PRIVATE furrow::furrow)
