# A small CUDA library and its tests. It also builds on its own against an installed gpuharness.
cmake_minimum_required(VERSION 3.25)
project(samplestats LANGUAGES CXX CUDA)
enable_testing()
find_package(CUDAToolkit REQUIRED)
find_package(GTest REQUIRED)
if(NOT TARGET gpuharness::gpuharness)
  find_package(gpuharness REQUIRED)
endif()

add_library(samplestats src/samplestats.cu)
target_compile_features(samplestats PUBLIC cxx_std_17 cuda_std_17)
target_compile_options(samplestats PRIVATE -lineinfo -g)
target_include_directories(samplestats PUBLIC include)
target_link_libraries(samplestats PUBLIC CUDA::cudart_static)

add_executable(samplestats_tests tests/samplestats_test.cpp tests/gpu_use_test.cpp)
target_link_libraries(samplestats_tests PRIVATE samplestats GTest::gmock GTest::gtest_main)

# The one line. RECORD_ENV lets `gpuharness debug` bring a planted bug back later.
gpuharness_discover_tests(samplestats_tests DEFAULTS RECORD_ENV=SAMPLESTATS_BUG PROPERTIES LABELS gpu)

find_package(benchmark REQUIRED)
add_executable(samplestats_benchmark benchmarks/samplestats_benchmark.cpp)
target_link_libraries(samplestats_benchmark PRIVATE samplestats benchmark::benchmark)
gpuharness_add_benchmark(samplestats_benchmark EXTRA_ARGS --benchmark_min_time=0.1
  PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
