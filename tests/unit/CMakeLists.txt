add_executable(unit_tests benchmark_names_test.cpp comparison_test.cpp journal_test.cpp
  settings_test.cpp text_test.cpp timeline_test.cpp tool_output_test.cpp
  "${PROJECT_SOURCE_DIR}/listeners/benchmark/benchmark_names.cpp")
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(unit_tests PRIVATE -O0)
target_include_directories(unit_tests PRIVATE "${PROJECT_SOURCE_DIR}/listeners/include")
target_link_libraries(unit_tests PRIVATE gpuharness_supervisor GTest::gtest_main)
include(GoogleTest)
gtest_discover_tests(unit_tests)
