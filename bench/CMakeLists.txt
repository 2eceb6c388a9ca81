add_executable(greedy_bench fits.cpp main.cpp primitives.cpp)
greedy_expose_headers(greedy_bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(greedy_bench PRIVATE greedy_program_loader benchmark::benchmark fmt::fmt)
if(TARGET greedy_cuda_backend)
  add_dependencies(greedy_bench greedy_cuda_backend)
endif()

add_library(greedy_bridge MODULE peers/bridge.cpp)
target_link_libraries(greedy_bridge PRIVATE greedy_cuda)
