add_library(greedy_headers INTERFACE)
target_include_directories(greedy_headers INTERFACE ${PROJECT_SOURCE_DIR}/include)

greedy_layer(backend SOURCES backend.cpp host_backend.cpp transfer.cpp USES greedy_headers)
greedy_layer(reference SOURCES reference_backend.cpp USES greedy_backend PRIVATE Eigen3::Eigen)
greedy_layer(cpu
  SOURCES cpu_backend.cpp dense_algebra.cpp kernel_engine.cpp point_model.cpp simd.cpp simd_team.cpp
          small_eigen.cpp
  USES greedy_backend
  PRIVATE hwy::hwy OpenMP::OpenMP_CXX ${GREEDY_LAPACK} ${CMAKE_DL_LIBS})
greedy_layer(kernel SOURCES embedding.cpp evaluation.cpp scaled_kernel.cpp USES greedy_backend PRIVATE fmt::fmt)
greedy_layer(training
  SOURCES distinct_rows.cpp errors.cpp expansion.cpp rows.cpp sample.cpp scaling.cpp task.cpp
  USES greedy_kernel)
greedy_layer(pursuit
  SOURCES approximation.cpp convex_rule.cpp dictionary.cpp kernel_pursuit.cpp learn.cpp memory_plan.cpp pass.cpp
          selection.cpp subspace.cpp update_rules.cpp validation.cpp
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
  SOURCES files.cpp model_file.cpp safetensors.cpp
  USES greedy_headers
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB)
greedy_layer(api
  SOURCES backends.cpp checks.cpp context.cpp fit.cpp frequent_directions.cpp huber.cpp model.cpp names.cpp
          online.cpp online_settings.cpp operations.cpp settings.cpp sparse.cpp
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
target_link_options(greedy_cuda PRIVATE LINKER:--exclude-libs,ALL)
target_include_directories(greedy_cuda PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(greedy_cuda PUBLIC cxx_std_20)
set_target_properties(greedy_cuda PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

if(GREEDY_COMMAND)
  # libcsv is LGPL, so it is linked dynamically, and into the command only.
  add_executable(greedy
    cli/common_options.cpp cli/demo.cpp cli/fit.cpp cli/info.cpp cli/interrupt.cpp cli/main.cpp cli/predict.cpp
    cli/progress.cpp cli/report.cpp cli/stream.cpp io/columns.cpp io/csv.cpp io/npy.cpp io/table.cpp
    io/table_stream.cpp)
  greedy_expose_headers(greedy PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  target_include_directories(greedy SYSTEM PRIVATE ${GREEDY_LIBCSV_INCLUDE})
  target_link_libraries(greedy PRIVATE
    greedy_cuda greedy_io CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json ${GREEDY_LIBCSV})
endif()
