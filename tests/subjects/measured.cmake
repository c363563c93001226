# Kernels whose lines are counted and whose counters are read. The build in more_work/ has the same
# name, and does a little more.
add_library(measured_library SHARED measured_library.cu)
target_compile_options(measured_library PRIVATE -lineinfo -Xfatbin=-compress-all)
add_library(measured_cases OBJECT measured_lines.cu measured_noise.cu)
target_compile_options(measured_cases PRIVATE -lineinfo)
target_link_libraries(measured_cases PUBLIC
  measured_library GTest::gmock GTest::gtest_main gpuharness::gpuharness)
foreach(program measured measured_more_work)
  add_executable(${program} measured_work.cu)
  target_compile_options(${program} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)
  target_link_libraries(${program} PRIVATE measured_cases)
  gpuharness_attach(${program})
endforeach()
target_compile_definitions(measured_more_work PRIVATE MORE_WORK)
set_target_properties(measured_more_work PROPERTIES
  OUTPUT_NAME measured RUNTIME_OUTPUT_DIRECTORY more_work)

foreach(program measured_calls measured_calls_unoptimised measured_calls_relocatable)
  add_executable(${program} measured_calls.cu)
  target_link_libraries(${program} PRIVATE measured_library GTest::gtest_main)
  gpuharness_attach(${program})
endforeach()
target_compile_options(measured_calls PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)
target_compile_options(measured_calls_unoptimised PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-G>)
target_compile_options(measured_calls_relocatable PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)
set_target_properties(measured_calls_relocatable PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

add_executable(kernel_traits kernel_traits.cpp)
target_link_libraries(kernel_traits PRIVATE gpuharness_debuginfo)
