# greedy_test(<name> <command>... [LABELS <label>...] [ENVIRONMENT <variable=value>...])
function(greedy_test name)
  cmake_parse_arguments(PARSE_ARGN test "" "" "LABELS;ENVIRONMENT")
  add_test(NAME ${name} COMMAND ${test_UNPARSED_ARGUMENTS})
  if("emulated" IN_LIST test_LABELS)
    list(APPEND test_ENVIRONMENT OMP_NUM_THREADS=1) # ThreadSanitizer cannot see into OpenMP.
  endif()
  # Tests run side by side, where spinning threads would starve each other.
  list(APPEND test_ENVIRONMENT OMP_WAIT_POLICY=passive)
  if(name MATCHES "^(api|package|python)$") # The longest start first, so that none runs alone at the end.
    set_tests_properties(${name} PROPERTIES COST 1000)
  endif()
  set_tests_properties(${name} PROPERTIES
    LABELS "${test_LABELS}" ENVIRONMENT "${test_ENVIRONMENT}" SKIP_RETURN_CODE 77 TIMEOUT 1500)
endfunction()

function(greedy_skip name reason)
  greedy_test(${name} sh -c "echo '${reason}' && exit 77" ${ARGN})
endfunction()

add_library(test_support STATIC support/support.cpp)
greedy_expose_headers(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/support)
target_link_libraries(test_support PUBLIC greedy_headers Eigen3::Eigen GTest::gmock)
# Eigen and GoogleTest are most of the time that a test takes to compile, and optimizing them gains nothing.
target_compile_options(test_support INTERFACE -O1)

add_library(conformance OBJECT
  conformance/algebra_test.cpp conformance/fit_test.cpp conformance/forward_test.cpp
  conformance/kernels_test.cpp
  conformance/online_test.cpp conformance/operations_test.cpp conformance/replay_test.cpp
  conformance/loss_test.cpp conformance/sketch_test.cpp conformance/sparse_test.cpp conformance/top_test.cpp)
greedy_expose_headers(conformance PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/conformance)
target_link_libraries(conformance PUBLIC test_support greedy_api)
# For the linter too, which would otherwise read Eigen and GoogleTest for each file.
set_target_properties(conformance PROPERTIES UNITY_BUILD ON)

if(GREEDY_HAS_CUDA)
  add_subdirectory(emulator)

  add_library(conformance_cuda OBJECT conformance/on_cuda.cpp cuda/stream_test.cpp)
  target_include_directories(conformance_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(conformance_cuda PUBLIC conformance)

  add_executable(conformance_emulated emulator/linked_module.cpp cuda/schedule_test.cpp cuda/traffic_test.cpp)
  target_link_libraries(conformance_emulated PRIVATE conformance conformance_cuda greedy_emulated_backend)
  foreach(shard 0 1)
    set(half GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=${shard})
    greedy_test(conformance_emulated_${shard} conformance_emulated LABELS emulated ENVIRONMENT ${half})
  endforeach()
  if(NOT GREEDY_SANITIZER STREQUAL "thread")
    add_executable(faults emulator/linked_module.cpp conformance/on_cuda.cpp cuda/faults_test.cpp cuda/scale_test.cpp)
    greedy_expose_headers(faults PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/conformance)
    target_link_libraries(faults PRIVATE test_support greedy_api greedy_emulated_backend)
    greedy_test(faults faults LABELS emulated)
  endif()
  if(NOT GREEDY_SANITIZER)
    foreach(order reverse shuffled)
      greedy_test(conformance_emulated_${order} conformance_emulated
                  LABELS emulated ENVIRONMENT GREEDY_EMULATOR_ORDER=${order})
    endforeach()
  endif()
else()
  foreach(label emulated gpu)
    greedy_skip(conformance_${label} "It needs nvcc." LABELS ${label})
  endforeach()
endif()
if(GREEDY_SANITIZER STREQUAL "thread")
  return()
endif()

add_library(conformance_large OBJECT conformance/large_test.cpp)
target_link_libraries(conformance_large PUBLIC conformance)

if(TARGET greedy_cuda_backend)
  add_executable(conformance_gpu)
  target_link_libraries(conformance_gpu PRIVATE
    conformance conformance_cuda conformance_large greedy_program_loader CUDA::cudart)
  add_dependencies(conformance_gpu greedy_cuda_backend)
  greedy_test(conformance_gpu conformance_gpu LABELS gpu)
endif()

add_executable(conformance_cpu conformance/on_cpu.cpp)
target_link_libraries(conformance_cpu PRIVATE conformance conformance_large greedy_program_loader hwy::hwy)
if(NOT GREEDY_SANITIZER)
  greedy_test(conformance_cpu conformance_cpu)
endif()
greedy_test(conformance_cpu_three_threads conformance_cpu ENVIRONMENT OMP_NUM_THREADS=3)
greedy_test(conformance_reference conformance_cpu --gtest_filter=-Large.* ENVIRONMENT GREEDY_TEST_REFERENCE=1)
foreach(skipped 1 2 9)
  greedy_test(conformance_cpu_older_simd_${skipped} conformance_cpu --gtest_filter=-Large.*
              ENVIRONMENT GREEDY_TEST_SKIP_BEST_SIMD=${skipped})
endforeach()

add_executable(api_tests
  api/auto_test.cpp api/defaults_test.cpp api/errors_test.cpp api/model_file_test.cpp api/online_test.cpp
  api/paper_test.cpp api/point_test.cpp api/robust_test.cpp api/stopping_test.cpp api/theory_test.cpp)
target_link_libraries(api_tests PRIVATE test_support greedy_cuda GTest::gmock_main)
set_target_properties(api_tests PROPERTIES UNITY_BUILD ON)
greedy_test(api api_tests)

if(NOT GREEDY_SANITIZER)
  add_executable(allocation_test api/allocation_test.cpp)
  target_link_libraries(allocation_test PRIVATE test_support greedy_cuda GTest::gmock_main)
  greedy_test(allocation allocation_test)
endif()

if(NOT GREEDY_COMMAND)
  return()
endif()

add_subdirectory(fuzz)

find_package(Python QUIET COMPONENTS Interpreter)
execute_process(COMMAND ${Python_EXECUTABLE} -c "import matplotlib, pandas, pytest, safetensors, sklearn"
                RESULT_VARIABLE lacking ERROR_QUIET)

# greedy_pytest(<name> <folder or file> [LABELS <label>...] [ENVIRONMENT <variable=value>...])
function(greedy_pytest name path)
  if(lacking)
    greedy_skip(${name} "It needs the Python packages in .ci/requirements.txt.")
    return()
  endif()
  greedy_test(${name} ${Python_EXECUTABLE} -B -m pytest -q --tb=short -p no:cacheprovider
              ${CMAKE_CURRENT_SOURCE_DIR}/${path} ${ARGN}
              ENVIRONMENT GREEDY_BUILD=${PROJECT_BINARY_DIR}
                          PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/bench/peers)
endfunction()

greedy_pytest(command cli)
if(GREEDY_SANITIZER)
  return()
endif()

greedy_pytest(package package)
if(NOT GREEDY_PYTHON)
  greedy_skip(python "It needs -DGREEDY_PYTHON=ON.")
  return()
endif()
greedy_pytest(python python)
if(GREEDY_HAS_CUDA)
  set(emulated LABELS emulated ENVIRONMENT LD_PRELOAD=$<TARGET_FILE:greedy_cuda_emulated>)
  greedy_pytest(dlpack_emulated emulator/test_dlpack.py ${emulated})
  greedy_pytest(hard_inputs_emulated python/test_hard_inputs.py -k cuda ${emulated})
endif()
