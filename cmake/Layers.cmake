# Dependencies run one way, and the compiler enforces it: a directory's headers can be included, as
# "<directory>/<header>", only by targets that link to it.
function(greedy_expose_headers target scope directory)
  cmake_path(GET directory FILENAME name)
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${directory} ${root}/${name} SYMBOLIC)
  target_include_directories(${target} ${scope} ${root})
endfunction()

# greedy_layer(<directory> SOURCES <files>... USES <layers and packages>... PRIVATE <packages>...)
function(greedy_layer name)
  cmake_parse_arguments(PARSE_ARGN layer "" "" "SOURCES;USES;PRIVATE")
  list(TRANSFORM layer_SOURCES PREPEND ${name}/)
  add_library(greedy_${name} STATIC ${layer_SOURCES})
  greedy_expose_headers(greedy_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  target_link_libraries(greedy_${name} PUBLIC ${layer_USES} PRIVATE ${layer_PRIVATE})
endfunction()

# Hidden visibility still leaves the standard library's templates exported.
function(greedy_export_only target)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${ARGN}; local: *; };\n")
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()

# The core and its CUDA module may meet only if they were built against the same seam.
file(GLOB seam_headers ${PROJECT_SOURCE_DIR}/host/backend/*.hpp ${PROJECT_SOURCE_DIR}/include/greedy/*.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${seam_headers})
set(GREEDY_BUILD_ID "${PROJECT_VERSION} ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
foreach(header IN LISTS seam_headers)
  file(SHA1 ${header} digest)
  string(SHA1 GREEDY_BUILD_ID "${GREEDY_BUILD_ID} ${digest}")
endforeach()
