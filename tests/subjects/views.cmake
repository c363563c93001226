# The same cases with host debug information, and without any.
configure_file(view_cases.cpp view_cases.cu COPYONLY)
foreach(level 2 0)
  add_executable(standin_views_g${level} view_cases.cpp)
  target_compile_options(standin_views_g${level} PRIVATE -g${level})
  target_link_libraries(standin_views_g${level} PRIVATE GTest::gtest_main standin_cuda)
  gpuharness_attach(standin_views_g${level})

  add_executable(gpu_views_g${level} "${CMAKE_CURRENT_BINARY_DIR}/view_cases.cu")
  target_compile_options(gpu_views_g${level} PRIVATE
    $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo -O2 --extended-lambda -Xcompiler=-g${level}>)
  target_link_libraries(gpu_views_g${level} PRIVATE GTest::gtest_main)
  gpuharness_attach(gpu_views_g${level})
endforeach()

add_executable(parameter_reader parameter_reader.cpp)
target_link_libraries(parameter_reader PRIVATE gpuharness_debughooks)
target_compile_features(parameter_reader PRIVATE cxx_std_20)
