# A separate project that uses the installed library, as the README shows.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(greedy_cuda REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE greedy_cuda::greedy_cuda)
