# Launches that become capsules, optimised and as relocatable code with -G.
foreach(program capsules capsules_unoptimised)
  add_executable(${program} capsules.cu)
  target_link_libraries(${program} PRIVATE GTest::gtest_main)
  gpuharness_attach(${program})
endforeach()
target_compile_options(capsules PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)
target_compile_options(capsules_unoptimised PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-G>)
set_target_properties(capsules_unoptimised PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
