cmake_minimum_required(VERSION 3.25)
project(own_job LANGUAGES CXX)

find_package(furrow REQUIRED)
furrow_add_job(own_job main.cpp)
