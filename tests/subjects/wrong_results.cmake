# Planted wrong results, built as a project would build its tests: optimised, with line numbers.
add_executable(wrong_results wrong_results.cu wrong_results_paths.cu wrong_results_thrust.cu)
target_link_libraries(wrong_results PRIVATE GTest::gmock GTest::gtest_main)
target_compile_options(wrong_results PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-O2 -lineinfo -g>)
gpuharness_attach(wrong_results)

# This program is apart, because loading cuBLAS slows every replay.
find_library(GPUHARNESS_CUBLAS_LIBRARY cublas HINTS "${CUDAToolkit_LIBRARY_DIR}")
if(GPUHARNESS_CUBLAS_LIBRARY)
  add_executable(wrong_results_cublas wrong_results_cublas.cu)
  target_link_libraries(wrong_results_cublas PRIVATE GTest::gmock GTest::gtest_main
    "${GPUHARNESS_CUBLAS_LIBRARY}")
  target_compile_options(wrong_results_cublas PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-g>)
  gpuharness_attach(wrong_results_cublas)
endif()
