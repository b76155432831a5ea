cmake_minimum_required(VERSION 3.25)
project(in_process LANGUAGES CXX)

find_package(furrow 1.1 REQUIRED)
furrow_add_job(in_process main.cpp)
target_link_libraries(in_process PRIVATE MPI::MPI_CXX)
