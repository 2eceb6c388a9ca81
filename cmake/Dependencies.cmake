# Finds every package that the chosen parts need, and stops with the names of all that are missing.

set(missing_debian "")
set(missing_conda "")

macro(greedy_require found debian conda)
  if(NOT ${found})
    string(APPEND missing_debian " ${debian}")
    string(APPEND missing_conda " ${conda}")
  endif()
endmacro()

macro(greedy_find package debian conda)
  find_package(${package} QUIET ${ARGN})
  greedy_require(${package}_FOUND "${debian}" "${conda}")
endmacro()

greedy_find(OpenMP libomp-dev libgomp COMPONENTS CXX)
greedy_find(hwy libhwy-dev libhwy)
greedy_find(Eigen3 libeigen3-dev eigen)
greedy_find(fmt libfmt-dev fmt)
greedy_find(nlohmann_json nlohmann-json3-dev nlohmann_json)
greedy_find(ZLIB zlib1g-dev zlib)
find_library(GREEDY_LBFGS lbfgs)
find_path(GREEDY_LBFGS_INCLUDE lbfgs.h)
greedy_require(GREEDY_LBFGS liblbfgs-dev liblbfgs)

# Debian's alternatives prefer OpenBLAS's pthread build, whose threads fight with OpenMP's.
find_library(GREEDY_OPENBLAS_OPENMP openblas NO_DEFAULT_PATH
             PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-openmp)
if(GREEDY_OPENBLAS_OPENMP AND NOT BLA_VENDOR)
  set(GREEDY_LAPACK ${GREEDY_OPENBLAS_OPENMP})
else()
  greedy_find(LAPACK libopenblas-openmp-dev "'openblas=*=*openmp*'")
  set(GREEDY_LAPACK ${LAPACK_LIBRARIES})
endif()
message(STATUS "greedy_cuda: BLAS and LAPACK: ${GREEDY_LAPACK}")

if(GREEDY_HAS_CUDA)
  # If told that the project needs 3.25, CMake 3.25.1 fails on toolkits that no longer have nvToolsExt.
  set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
  find_package(CUDAToolkit REQUIRED)
endif()
if(GREEDY_COMMAND)
  greedy_find(CLI11 libcli11-dev cli11)
  find_library(GREEDY_LIBCSV csv)
  find_path(GREEDY_LIBCSV_INCLUDE csv.h)
  greedy_require(GREEDY_LIBCSV libcsv-dev libcsv)
endif()
if(GREEDY_TESTS)
  greedy_find(GTest "libgtest-dev libgmock-dev" "gtest gmock" CONFIG)
  if(GREEDY_HAS_CUDA)
    greedy_find(Boost libboost-context-dev libboost-devel CONFIG COMPONENTS context)
  endif()
endif()
if(GREEDY_BENCHMARKS)
  greedy_find(benchmark libbenchmark-dev benchmark)
endif()

if(missing_debian)
  message(FATAL_ERROR "Packages are missing. Install them with one of:\n"
                      "  apt-get install${missing_debian}\n"
                      "  conda install -c conda-forge${missing_conda}\n")
endif()
