# standin_leaks and gpu_leaks. Each has a library whose name is that of one of NVIDIA's.
foreach(machine standin gpu)
  add_library(${machine}_vendor SHARED leak_vendor.cpp)
  set_target_properties(${machine}_vendor PROPERTIES
    OUTPUT_NAME cufft-${machine} CXX_VISIBILITY_PRESET default)
  add_executable(${machine}_leaks leak_cases.cpp)
  target_link_libraries(${machine}_leaks PRIVATE ${machine}_vendor GTest::gtest_main)
  target_compile_options(${machine}_leaks PRIVATE -g1)
  gpuharness_attach(${machine}_leaks)
endforeach()
target_compile_definitions(standin_vendor PUBLIC ON_STANDIN)
target_link_libraries(standin_vendor PUBLIC standin_cuda)
target_link_libraries(gpu_vendor PUBLIC CUDA::cudart)
# Optimised, cudaMalloc's template in cuda_runtime.h is inlined into the case.
target_compile_options(gpu_leaks PRIVATE -O1)
