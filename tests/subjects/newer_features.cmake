# Cases that use CUDA's newer features, through the driver's API where only that has them.
add_library(profiling_library SHARED profiling_library.cpp)
target_link_libraries(profiling_library PRIVATE "${GPUHARNESS_CUPTI_LIBRARY}")

add_executable(newer_features newer_features.cu newer_copies.cu newer_memory.cu random_copies.cu
  device_launches.cu)
set_target_properties(newer_features PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_compile_options(newer_features PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-g1>)
target_link_libraries(newer_features PRIVATE GTest::gtest_main profiling_library ${CMAKE_DL_LIBS})
gpuharness_attach(newer_features)

add_library(old_driver MODULE old_driver.cpp)
target_link_libraries(old_driver PRIVATE ${CMAKE_DL_LIBS})
