include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/greedy_cuda)
install(TARGETS greedy_cuda EXPORT greedy_cuda INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/greedy TYPE INCLUDE)
# The library hides all of its dependencies, so the exported target is the whole package.
install(EXPORT greedy_cuda NAMESPACE greedy_cuda:: FILE greedy_cudaConfig.cmake DESTINATION ${package_directory})
write_basic_package_version_file(greedy_cudaConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/greedy_cudaConfigVersion.cmake DESTINATION ${package_directory})

if(TARGET greedy_cuda_backend)
  install(TARGETS greedy_cuda_backend LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
if(GREEDY_COMMAND)
  file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(greedy PROPERTIES INSTALL_RPATH "$ORIGIN/${to_libraries}")
  install(TARGETS greedy)
endif()
