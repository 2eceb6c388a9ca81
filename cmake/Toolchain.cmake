# Languages, warnings, sanitizers and where built files land.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "greedy_cuda needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Name another in the environment variable CXX, and use a new build folder.")
endif()

# Most of a file's compile time goes to headers and templates that its neighbors share, so a target is one unit.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # Keeps the OpenMP build of OpenBLAS after installation.

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-fno-math-errno>")
if(GREEDY_WARNINGS_AS_ERRORS)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror>)
endif()

if(GREEDY_SANITIZER STREQUAL "address")
  # Instrumentation makes GCC see uninitialized values inside the standard library.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
                      $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  add_link_options(-fsanitize=address,undefined)
elseif(GREEDY_SANITIZER STREQUAL "thread")
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
elseif(GREEDY_SANITIZER STREQUAL "fuzzer")
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined,fuzzer-no-link)
elseif(GREEDY_SANITIZER)
  message(FATAL_ERROR "GREEDY_SANITIZER must be address, thread or fuzzer, not ${GREEDY_SANITIZER}")
endif()

set(GREEDY_HAS_CUDA OFF)
if(GREEDY_CUDA)
  find_program(GREEDY_NVCC nvcc NO_CACHE NO_CMAKE_SYSTEM_PATH PATHS $ENV{CUDA_PATH}/bin)
endif()
# An nvcc that refuses its host compiler stops the build with its own message, rather than leaving out the GPU.
if(GREEDY_CUDA AND (GREEDY_NVCC OR CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX}))
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "CUDA architectures")
  endif()
  enable_language(CUDA)
  # nvcc's host compiler may be older than ours, and must not supply the C++ library.
  list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX "/gcc/")
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
    set(GREEDY_HAS_CUDA ON)
  else()
    message(NOTICE "greedy_cuda: leaving out the CUDA backend: it needs nvcc 12 or later")
  endif()
elseif(GREEDY_CUDA)
  message(NOTICE "greedy_cuda: leaving out the CUDA backend and its tests: nvcc was not found")
endif()
