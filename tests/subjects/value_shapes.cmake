# Wrong results on the stand-in machine, whose kernels are host functions.
add_executable(value_shapes value_shapes.cpp)
target_compile_options(value_shapes PRIVATE -g1)
target_link_libraries(value_shapes PRIVATE GTest::gmock GTest::gtest_main standin_cuda)
gpuharness_attach(value_shapes)
