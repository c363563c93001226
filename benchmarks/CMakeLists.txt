find_package(GTest REQUIRED)

# The same cases with and without the harness. benchmarks/overhead.py runs them.
add_library(overhead_cases OBJECT overhead_cases.cu)
target_compile_features(overhead_cases PUBLIC cuda_std_17)
target_include_directories(overhead_cases PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(overhead_cases PUBLIC GTest::gtest_main)
foreach(program overhead_plain overhead_attached)
  add_executable(${program})
  target_link_libraries(${program} PRIVATE overhead_cases)
endforeach()
gpuharness_attach(overhead_attached)
