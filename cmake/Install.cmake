if(SKBUILD) # A wheel keeps the libraries in the Python package.
  install(TARGETS greedy_cuda greedy_python LIBRARY DESTINATION greedy_cuda)
  if(TARGET greedy_cuda_backend)
    # Where NVIDIA's own wheels put their libraries: for CUDA 13, and then for 12.
    set(folders cu${CUDAToolkit_VERSION_MAJOR} cuda_runtime cublas cusolver)
    list(TRANSFORM folders REPLACE ".+" "$ORIGIN/../nvidia/\\0/lib")
    set_target_properties(greedy_cuda_backend PROPERTIES INSTALL_RPATH "${folders}")
    install(TARGETS greedy_cuda_backend LIBRARY DESTINATION greedy_cuda)
  endif()
  return()
endif()

include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/greedy_cuda)
install(TARGETS greedy_cuda EXPORT greedy_cuda INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/greedy TYPE INCLUDE)
# The library hides all of its dependencies, so the exported target is the whole package.
install(EXPORT greedy_cuda NAMESPACE greedy_cuda:: FILE greedy_cudaConfig.cmake DESTINATION ${package_directory})
write_basic_package_version_file(greedy_cudaConfigVersion.cmake COMPATIBILITY SemanticVersion)
install(FILES ${PROJECT_BINARY_DIR}/greedy_cudaConfigVersion.cmake DESTINATION ${package_directory})

file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(${CMAKE_CURRENT_LIST_DIR}/greedy_cuda.pc.in ${PROJECT_BINARY_DIR}/greedy_cuda.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/greedy_cuda.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(TARGET greedy_cuda_backend)
  install(TARGETS greedy_cuda_backend LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
if(GREEDY_COMMAND)
  file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(greedy PROPERTIES INSTALL_RPATH "$ORIGIN/${to_libraries}")
  install(TARGETS greedy)
endif()
