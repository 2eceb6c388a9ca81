add_library(greedy_headers INTERFACE)
target_include_directories(greedy_headers INTERFACE ${PROJECT_SOURCE_DIR}/include)

greedy_layer(backend SOURCES backend.cpp host_backend.cpp transfer.cpp USES greedy_headers)
greedy_layer(reference SOURCES reference_backend.cpp USES greedy_backend PRIVATE Eigen3::Eigen)
greedy_layer(cpu
  SOURCES cpu_backend.cpp dense_algebra.cpp kernel_engine.cpp point_model.cpp ranker.cpp simd.cpp
          simd_team.cpp small_eigen.cpp small_product.cpp
  USES greedy_backend
  PRIVATE hwy::hwy OpenMP::OpenMP_CXX ${GREEDY_LAPACK} ${CMAKE_DL_LIBS})
set_target_properties(greedy_cpu PROPERTIES UNITY_BUILD OFF) # Highway includes a file once per instruction set.
# Each instruction set is slow to build, and several times slower with a sanitizer's checks.
if(GREEDY_SANITIZER STREQUAL "thread")
  target_compile_definitions(greedy_cpu PRIVATE HWY_COMPILE_ONLY_STATIC)
  set_source_files_properties(cpu/simd.cpp PROPERTIES COMPILE_OPTIONS "-fno-sanitize=thread;-Og") # Only one thread runs it.
elseif(GREEDY_SANITIZER)
  target_compile_definitions(greedy_cpu PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4)")
  target_compile_options(greedy_cpu PRIVATE -fno-sanitize-address-use-after-scope)
else()
  target_compile_definitions(greedy_cpu PRIVATE HWY_DISABLED_TARGETS=HWY_SSSE3)
endif()
greedy_layer(kernel SOURCES embedding.cpp evaluation.cpp scaled_kernel.cpp USES greedy_backend PRIVATE fmt::fmt)
greedy_layer(training
  SOURCES distinct_rows.cpp errors.cpp expansion.cpp rows.cpp sample.cpp scaling.cpp task.cpp
  USES greedy_kernel)
greedy_layer(pursuit
  SOURCES approximation.cpp convex_rule.cpp dictionary.cpp kernel_pursuit.cpp kernel_triangle.cpp learn.cpp
          memory_plan.cpp pass.cpp screen.cpp selection.cpp subspace.cpp update_rules.cpp validation.cpp
  USES greedy_training)
greedy_layer(sparse SOURCES atoms.cpp coder.cpp minimum.cpp USES greedy_pursuit)
greedy_layer(forward
  SOURCES deformation.cpp forward_selection.cpp goal.cpp growth.cpp judge.cpp learn.cpp logistic.cpp losses.cpp
          memory_plan.cpp minimize.cpp normal_equations.cpp pilot.cpp pivoting.cpp screening.cpp solution.cpp
          tuning.cpp workbench.cpp
  USES greedy_training
  PRIVATE ${GREEDY_LBFGS})
target_include_directories(greedy_forward SYSTEM PRIVATE ${GREEDY_LBFGS_INCLUDE})
greedy_layer(online
  SOURCES constant_features.cpp features.cpp gradient_learners.cpp least_squares_learners.cpp sketch.cpp
          state.cpp stream.cpp warm_up.cpp
  USES greedy_kernel)
greedy_layer(io
  SOURCES c_header.cpp files.cpp model_file.cpp safetensors.cpp
  USES greedy_headers
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB)
greedy_layer(api
  SOURCES backends.cpp checks.cpp context.cpp fit.cpp fit_checks.cpp frequent_directions.cpp huber.cpp
          huber_rounds.cpp model.cpp model_checks.cpp names.cpp online.cpp online_settings.cpp operations.cpp
          settings.cpp sparse.cpp
  USES greedy_forward greedy_online greedy_pursuit greedy_sparse
  PRIVATE greedy_cpu greedy_reference fmt::fmt ${CMAKE_DL_LIBS})
set_source_files_properties(api/context.cpp PROPERTIES COMPILE_DEFINITIONS GREEDY_VERSION="${PROJECT_VERSION}")

# Finds the CUDA module relative to the file that the loader is linked into. It is apart from the other
# layers so that tests can link the emulated backend in its place.
function(greedy_add_loader name module_directory)
  add_library(${name} OBJECT api/cuda_loader.cpp)
  target_link_libraries(${name} PUBLIC greedy_api PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
  set(module $<TARGET_NAME_IF_EXISTS:greedy_cuda_backend>)
  target_compile_definitions(${name} PRIVATE
    GREEDY_BUILD_ID="${GREEDY_BUILD_ID}"
    GREEDY_CUDA_MODULE="$<$<BOOL:${module}>:${module_directory}$<TARGET_FILE_NAME:${module}>>")
endfunction()

greedy_add_loader(greedy_loader "")
if(GREEDY_TESTS OR GREEDY_BENCHMARKS)
  greedy_add_loader(greedy_program_loader ../lib/) # For programs that link the layers directly.
endif()

add_library(greedy_cuda SHARED $<TARGET_OBJECTS:greedy_api> $<TARGET_OBJECTS:greedy_io>)
add_library(greedy_cuda::greedy_cuda ALIAS greedy_cuda)
target_link_libraries(greedy_cuda PRIVATE greedy_loader greedy_io)
greedy_export_only(greedy_cuda _ZN6greedy* _ZNK6greedy* _ZT?N6greedy*) # Functions, type information and vtables.
target_include_directories(greedy_cuda PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(greedy_cuda PUBLIC cxx_std_20) # So that nvcc can read the public headers.
if(SKBUILD) # A wheel has no symbolic links, and its copy must not be taken for an installed library.
  set_target_properties(greedy_cuda PROPERTIES OUTPUT_NAME greedy_cuda_python)
else()
  set_target_properties(greedy_cuda PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endif()

greedy_layer(frontend SOURCES progress.cpp settings.cpp USES greedy_headers PRIVATE fmt::fmt)

if(GREEDY_COMMAND)
  # libcsv is LGPL, so it is linked dynamically, and into the command only.
  greedy_layer(table
    SOURCES cells.cpp columns.cpp delimited.cpp encoder.cpp fields.cpp layout.cpp libsvm.cpp medians.cpp npy.cpp
            predictions.cpp recipe.cpp suspects.cpp table.cpp table_stream.cpp text.cpp warm_up.cpp
    USES greedy_headers OpenMP::OpenMP_CXX
    PRIVATE greedy_backend fmt::fmt nlohmann_json::nlohmann_json ${GREEDY_LIBCSV})
  target_include_directories(greedy_table SYSTEM PUBLIC ${GREEDY_FAST_FLOAT_INCLUDE} PRIVATE ${GREEDY_LIBCSV_INCLUDE})

  add_executable(greedy
    cli/common_options.cpp cli/demo.cpp cli/export.cpp cli/fit.cpp cli/fit_inputs.cpp cli/info.cpp cli/interrupt.cpp
    cli/main.cpp cli/predict.cpp cli/report.cpp cli/resume.cpp cli/stream.cpp cli/table_options.cpp)
  greedy_expose_headers(greedy PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  target_link_libraries(greedy PRIVATE
    greedy_cuda greedy_frontend greedy_io greedy_table CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
endif()
if(GREEDY_PYTHON)
  add_subdirectory(python)
endif()
