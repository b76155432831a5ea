cmake_minimum_required(VERSION 3.25)
project(primes LANGUAGES CXX)

find_package(furrow 1.1 REQUIRED)
furrow_add_job(primes main.cpp)
