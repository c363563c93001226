# Bugs that only shaking or a sanitizer shows, and correct code that neither may disturb.
add_executable(shaken shaken_bounds.cu shaken_correct.cu shaken_memory.cu shaken_pools.cu
  shaken_sanitized.cu shaken_streams.cu shaken_warps.cu)
target_include_directories(shaken PRIVATE "${PROJECT_SOURCE_DIR}/examples/include")
target_link_libraries(shaken PRIVATE GTest::gmock GTest::gtest_main ${CMAKE_DL_LIBS})
target_compile_options(shaken PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo -Xcompiler=-g1>)
gpuharness_attach(shaken)
