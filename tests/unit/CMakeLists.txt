add_executable(unit_tests comparison_test.cpp journal_test.cpp settings_test.cpp text_test.cpp timeline_test.cpp
  tool_output_test.cpp)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE gpuharness_debugging GTest::gtest_main)
include(GoogleTest)
gtest_discover_tests(unit_tests)
