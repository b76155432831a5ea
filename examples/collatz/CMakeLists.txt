cmake_minimum_required(VERSION 3.25)
project(collatz LANGUAGES CXX)

find_package(furrow 1.0 REQUIRED)
furrow_add_job(collatz main.cpp)
