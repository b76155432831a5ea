# Each way in which a build can change what the compiler sees. Only its hash is ever made.
cmake_minimum_required(VERSION 3.25)
project(versioned LANGUAGES CXX)

find_package(furrow REQUIRED)
furrow_add_job(versioned main.cpp)
target_sources(versioned PRIVATE later.cpp)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS OWN=1)
set(CMAKE_BUILD_TYPE Release)
set(CMAKE_CXX_FLAGS "-D SPACED=1")
set(CMAKE_CXX_FLAGS_RELEASE -DRELEASE=1)
