add_library(greedy_emulator STATIC cublas.cpp cusolver.cpp device_memory.cpp fiber.cpp runtime.cpp scheduler.cpp)
greedy_expose_headers(greedy_emulator PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit_headers)
target_include_directories(greedy_emulator SYSTEM PUBLIC ${toolkit_headers} ${toolkit_headers}/cccl)
target_link_libraries(greedy_emulator PRIVATE greedy_cpu Boost::context ${GREEDY_LAPACK})
if(GREEDY_SANITIZER STREQUAL "thread")
  target_compile_definitions(greedy_emulator PUBLIC GREEDY_EMULATOR_TSAN)
  # All fibers share the scheduler's state, which is no race. Calls to memset and memcpy must stay calls,
  # because the asynchronous copies that they make belong to the kernel.
  set_source_files_properties(fiber.cpp scheduler.cpp PROPERTIES COMPILE_OPTIONS "-fno-sanitize=thread;-fno-builtin")
endif()

# Compiles CUDA sources with the host compiler.
function(greedy_emulate)
  set(kernels ${ARGN})
  list(FILTER kernels INCLUDE REGEX "\\.cu$")
  set_source_files_properties(${kernels} PROPERTIES
    LANGUAGE CXX
    COMPILE_OPTIONS "-include;${CMAKE_CURRENT_FUNCTION_LIST_DIR}/builtins.hpp;-fno-strict-aliasing;-Wno-unknown-pragmas")
endfunction()

add_library(greedy_emulated_backend STATIC ${GREEDY_CUDA_SOURCES})
greedy_emulate(${GREEDY_CUDA_SOURCES})
target_include_directories(greedy_emulated_backend PUBLIC twins)
greedy_expose_headers(greedy_emulated_backend PUBLIC ${PROJECT_SOURCE_DIR}/cuda)
target_link_libraries(greedy_emulated_backend PUBLIC greedy_backend greedy_emulator)
target_compile_definitions(greedy_emulated_backend PRIVATE
  THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP GREEDY_BUILD_ID="emulated")
# Thrust's serial system binds references to null as a matter of course.
set_property(SOURCE ${PROJECT_SOURCE_DIR}/cuda/sort.cu APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=null)

add_executable(planted_bugs planted_bugs.cu)
greedy_emulate(planted_bugs.cu)
target_link_libraries(planted_bugs PRIVATE greedy_emulated_backend GTest::gmock_main)
greedy_test(planted_bugs planted_bugs LABELS emulated)

if(GREEDY_SANITIZER STREQUAL "thread")
  return()
endif()

# The whole library with the emulator for its GPU.
add_library(greedy_cuda_emulated SHARED
  device_arrays.cpp linked_module.cpp $<TARGET_OBJECTS:greedy_api> $<TARGET_OBJECTS:greedy_io>)
target_link_libraries(greedy_cuda_emulated PRIVATE greedy_api greedy_io greedy_emulated_backend)

add_executable(example_on_gpu ${PROJECT_SOURCE_DIR}/docs/examples/on_gpu.cpp linked_module.cpp)
target_link_libraries(example_on_gpu PRIVATE greedy_api greedy_emulated_backend)
greedy_test(example_on_gpu example_on_gpu LABELS emulated)
set_tests_properties(example_on_gpu PROPERTIES PASS_REGULAR_EXPRESSION "target -0.108, predicted -0.108")
