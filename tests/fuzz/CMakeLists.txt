# With GREEDY_SANITIZER=fuzzer these search for new inputs. Otherwise they replay those in their folders.
foreach(target model npy table)
  add_executable(fuzz_${target} ${target}.cpp)
  target_link_libraries(fuzz_${target} PRIVATE greedy_cuda greedy_io greedy_table)
  if(GREEDY_SANITIZER STREQUAL "fuzzer")
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${target} PRIVATE replay.cpp)
    greedy_test(fuzz_${target} fuzz_${target} ${PROJECT_SOURCE_DIR}/tests/fixtures/${target})
  endif()
endforeach()

if(GREEDY_SANITIZER STREQUAL "fuzzer") # Clang would take over twenty minutes to instrument it.
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/host/cpu/simd.cpp TARGET_DIRECTORY greedy_cpu
               PROPERTY COMPILE_OPTIONS -fno-sanitize=all)
endif()
