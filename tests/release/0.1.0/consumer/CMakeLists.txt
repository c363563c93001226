# This project uses every CMake command, keyword, target and variable of gpuharness 0.1.0.
# STANDIN_DIR is the folder of the stand-in driver. STANDIN_INCLUDE_DIR is the top of the checkout.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)
include(CTest)

if(FROM STREQUAL "add_subdirectory")
  add_subdirectory("${CHECKOUT}" gpuharness)
elseif(FROM STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(gpuharness SOURCE_DIR "${CHECKOUT}")
  FetchContent_MakeAvailable(gpuharness)
else()
  find_package(gpuharness 0.1.0 REQUIRED)
endif()
find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
find_package(CUDAToolkit REQUIRED)

set(CMAKE_CXX_STANDARD 17)
add_compile_options(-O0 -g1)

add_library(driver INTERFACE)
target_include_directories(driver INTERFACE "${STANDIN_INCLUDE_DIR}" ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(driver INTERFACE "${STANDIN_DIR}/libcuda.so.1")

add_library(cases OBJECT cases.cpp)
target_link_libraries(cases PUBLIC driver GTest::gmock GTest::gtest_main gpuharness::gpuharness)
foreach(program plain_tests batched_tests untraced_tests attached_tests)
  add_executable(${program})
  target_link_libraries(${program} PRIVATE cases)
endforeach()

add_library(loops OBJECT loops.cpp)
target_link_libraries(loops PUBLIC driver benchmark::benchmark_main)
foreach(program timed_loops untraced_loops attached_loops detected_loops)
  add_executable(${program})
  target_link_libraries(${program} PRIVATE loops)
endforeach()

set(work "${CMAKE_BINARY_DIR}/work")
file(MAKE_DIRECTORY "${work}")
set(GPUHARNESS_DEFAULTS RECORD_ENV=CONSUMER_COLOUR GPUHARNESS_KEEP_RUNS=3)

gpuharness_discover_tests(plain_tests
  TEST_PREFIX plain. TEST_SUFFIX .case TEST_FILTER Good.*:Matchers.* TEST_LIST plain_names
  DISCOVERY_EXTRA_ARGS --gtest_color=no
  NO_PRETTY_TYPES NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 DISCOVERY_MODE POST_BUILD
  WORKING_DIRECTORY "${work}" XML_OUTPUT_DIR "${CMAKE_BINARY_DIR}/xml"
  EXTRA_ARGS --gtest_color=no PROPERTIES LABELS plain TIMEOUT 100)

gpuharness_discover_tests(batched_tests BATCH 10 DEFAULTS REPLAYS=off
  TEST_PREFIX batched. TEST_FILTER Good.*:Bad.Faults:Later.Passes
  DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS batched)

gpuharness_discover_tests(untraced_tests NO_CUPTI
  TEST_PREFIX untraced. TEST_FILTER Good.Launches DISCOVERY_TIMEOUT 60 PROPERTIES LABELS untraced)

gpuharness_attach(attached_tests FRAMEWORK gtest DEFAULTS
  PROFILE=on DETAIL=timeline DIR=own-results DEBUG=off DEBUG_SCRIPT=commands.gdb STRICT=on
  HANG_SECONDS=60 WAIT_SECONDS=20 REPLAYS=2 REPLAY_SECONDS=60 MAX_EVENTS=1000 COLD_L2=off
  USE_CUPTI=on "CUPTI=${STANDIN_DIR}/libcupti.so" "CUDA_GDB=${STANDIN_INCLUDE_DIR}/tests/standin/cuda-gdb"
  RECORD_ENV=CONSUMER_SHAPE RULES=sync-in-loop=off@Good.* RULES_FILE=gpu.rules SHAKE=off SEED=7
  SCAN_MB=16 KEEP_RUNS=2 KEEP_MB=64 RESOURCES=off)
add_test(NAME attached COMMAND attached_tests --gtest_filter=Good.Launches)

gpuharness_add_benchmark(timed_loops NAME timed DEFAULTS RULES=launch-only-timing=off
  EXTRA_ARGS --benchmark_filter=Scale --benchmark_out=timed.json
  WORKING_DIRECTORY "${work}" PROPERTIES LABELS timed TIMEOUT 100)
gpuharness_add_benchmark(untraced_loops NO_CUPTI EXTRA_ARGS --benchmark_filter=Scale
  PROPERTIES LABELS untraced)
gpuharness_attach(attached_loops FRAMEWORK benchmark NO_CUPTI)
gpuharness_attach(detected_loops)

add_test(NAME version COMMAND gpuharness::cli --version)
set_tests_properties(version PROPERTIES PASS_REGULAR_EXPRESSION "^gpuharness [0-9]+\\.[0-9]+")
