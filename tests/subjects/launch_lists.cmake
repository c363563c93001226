# Cases whose launches are listed with their host lines. Optimised host code has other stacks.
add_executable(standin_launch_lists launch_lists.cpp device_standin.cpp)
target_compile_options(standin_launch_lists PRIVATE -g1)
target_link_libraries(standin_launch_lists PRIVATE GTest::gtest_main standin_cuda)
gpuharness_attach(standin_launch_lists)

foreach(level 0 2)
  add_executable(launch_lists_O${level} launch_lists.cu)
  target_compile_options(launch_lists_O${level} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-O${level} -Xcompiler=-g1>)
  target_link_libraries(launch_lists_O${level} PRIVATE GTest::gtest_main)
  gpuharness_attach(launch_lists_O${level})
endforeach()
