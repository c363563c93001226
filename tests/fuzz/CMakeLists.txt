# The fuzzers are a project of their own, because libFuzzer needs clang and all of the code that
# reads their input has to be instrumented. tests/e2e/test_sanitizers.py builds and runs them.
cmake_minimum_required(VERSION 3.25)
project(gpuharness_fuzz CXX)

set(CMAKE_CXX_STANDARD 20)
add_compile_options(-g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
# The same checks as function calls are quicker to compile.
add_compile_options(-fsanitize-address-outline-instrumentation)
set(_gpuharness_precompile ON)
add_subdirectory(../.. gpuharness EXCLUDE_FROM_ALL)

foreach(fuzzer journal_fuzzer capsule_fuzzer)
  add_executable(${fuzzer} ${fuzzer}.cpp)
  target_link_libraries(${fuzzer} PRIVATE gpuharness_report)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer,address,undefined)
endforeach()
