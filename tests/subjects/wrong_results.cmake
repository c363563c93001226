# Planted wrong results, built as a project would build its tests: optimised, with line numbers.
add_executable(wrong_results wrong_results.cu wrong_results_thrust.cu)
target_link_libraries(wrong_results PRIVATE GTest::gmock GTest::gtest_main)
target_compile_options(wrong_results PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-O2 -lineinfo -g>)
gpuharness_attach(wrong_results)
