add_executable(greedy_bench fits.cpp main.cpp primitives.cpp streams.cpp)
greedy_expose_headers(greedy_bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(greedy_bench PRIVATE greedy_program_loader benchmark::benchmark fmt::fmt)
if(TARGET greedy_cuda_backend)
  add_dependencies(greedy_bench greedy_cuda_backend)
endif()

add_library(greedy_bridge MODULE peers/bridge.cpp)
target_link_libraries(greedy_bridge PRIVATE greedy_cuda greedy_frontend nlohmann_json::nlohmann_json)

add_library(greedy_avx2_only MODULE EXCLUDE_FROM_ALL peers/avx2_only.cpp)
target_link_libraries(greedy_avx2_only PRIVATE hwy::hwy)

find_package(dlib QUIET)
if(dlib_FOUND)
  add_library(greedy_dlib_bridge MODULE EXCLUDE_FROM_ALL peers/dlib_bridge.cpp)
  target_link_libraries(greedy_dlib_bridge PRIVATE greedy_headers dlib::dlib)
  target_compile_options(greedy_dlib_bridge PRIVATE -march=native) # The peer has no run-time dispatch.
endif()
