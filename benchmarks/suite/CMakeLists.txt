# The overhead cases as a user would register them, in three ways. overhead.py configures it.
cmake_minimum_required(VERSION 3.25)
project(suite LANGUAGES CXX)
enable_testing()
find_package(CUDAToolkit REQUIRED)
find_package(GTest REQUIRED)

file(CONFIGURE OUTPUT nothing.cpp CONTENT "")
add_executable(cases "${PROJECT_BINARY_DIR}/nothing.cpp")
target_link_libraries(cases PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${CASES_ARCHIVE}>"
  GTest::gtest_main CUDA::cudart_static)

if(WAY STREQUAL "plain")
  include(GoogleTest)
  gtest_discover_tests(cases TEST_FILTER Small.*)
else()
  find_package(gpuharness REQUIRED)
  gpuharness_discover_tests(cases BATCH ${WAY} TEST_FILTER Small.*)
endif()
