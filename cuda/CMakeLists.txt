set(sources
  cuda_backend.cpp dense_algebra.cpp elementwise.cu gpu.cpp kernel_block.cu kernel_product.cu
  product_by_gemm.cu routines.cu solver_inputs.cu sort.cu sweep.cu sweep_both_ways.cu top.cu)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(GREEDY_CUDA_SOURCES ${sources} PARENT_SCOPE) # The emulator compiles the same files.

if(GREEDY_SANITIZER)
  return() # Sanitizers see CUDA code through the emulator only.
endif()

add_library(greedy_cuda_backend MODULE ${sources})
# nvcc before 13.3 knows no C++23, so the .cu files and the headers that they include keep to C++20.
set_target_properties(greedy_cuda_backend PROPERTIES
  CUDA_STANDARD 20 CUDA_RUNTIME_LIBRARY Shared CUDA_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
greedy_expose_headers(greedy_cuda_backend PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
set_source_files_properties(cuda_backend.cpp PROPERTIES COMPILE_DEFINITIONS GREEDY_BUILD_ID="${GREEDY_BUILD_ID}")
target_compile_options(greedy_cuda_backend PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-lineinfo>")
if(GREEDY_WARNINGS_AS_ERRORS)
  target_compile_options(greedy_cuda_backend PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xptxas=-warn-spills,-warn-lmem-usage,-Werror>")
endif()
target_link_libraries(greedy_cuda_backend PRIVATE greedy_backend CUDA::cudart CUDA::cublas CUDA::cusolver)
target_link_options(greedy_cuda_backend PRIVATE LINKER:--no-undefined)
greedy_export_only(greedy_cuda_backend greedy_cuda_module)
add_dependencies(greedy_cuda greedy_cuda_backend)
