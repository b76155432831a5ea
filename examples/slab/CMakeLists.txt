cmake_minimum_required(VERSION 3.25)
project(slab LANGUAGES CXX)

find_package(furrow 1.0 REQUIRED)
furrow_add_job(slab main.cpp)
