nanobind_add_module(greedy_python NB_SUPPRESS_WARNINGS arguments.cpp models.cpp module.cpp operations.cpp streams.cpp)
greedy_expose_headers(greedy_python PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(greedy_python PRIVATE greedy_cuda greedy_frontend fmt::fmt)
greedy_export_only(greedy_python PyInit__core)

# The build folder's python/ can go on PYTHONPATH.
set(package ${PROJECT_BINARY_DIR}/python/greedy_cuda)
set_target_properties(greedy_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN)
file(MAKE_DIRECTORY ${package})
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/greedy_cuda CONFIGURE_DEPENDS greedy_cuda/*.py* greedy_cuda/py.typed)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/greedy_cuda/${source} ${package}/${source} SYMBOLIC)
endforeach()
