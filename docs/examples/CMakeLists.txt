# A project of its own, which uses the installed library.
cmake_minimum_required(VERSION 4.4)
project(examples LANGUAGES CXX)

find_package(greedy_cuda REQUIRED)
foreach(example surrogate sensor_stream)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE greedy_cuda::greedy_cuda)
endforeach()

find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  add_executable(on_gpu on_gpu.cpp)
  target_link_libraries(on_gpu PRIVATE greedy_cuda::greedy_cuda CUDA::cudart)
endif()
