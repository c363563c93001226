find_package(GTest REQUIRED)

# The same cases with and without the harness. overhead.py runs them, also through suite/.
add_library(overhead_cases STATIC overhead_cases.cu)
target_compile_features(overhead_cases PUBLIC cuda_std_17)
target_include_directories(overhead_cases PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(overhead_cases PUBLIC GTest::gtest_main)
file(CONFIGURE OUTPUT nothing.cpp CONTENT "")
foreach(program overhead_plain overhead_attached)
  add_executable(${program} "${CMAKE_CURRENT_BINARY_DIR}/nothing.cpp")
  target_link_libraries(${program} PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,overhead_cases>")
endforeach()
gpuharness_attach(overhead_attached)

add_library(cupti_floor MODULE cupti_floor.cpp)
target_compile_features(cupti_floor PRIVATE cxx_std_17)
target_include_directories(cupti_floor SYSTEM PRIVATE "${GPUHARNESS_CUPTI_INCLUDE_DIR}" ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cupti_floor PRIVATE "${GPUHARNESS_CUPTI_LIBRARY}")

add_executable(launch_stacks launch_stacks.cpp)
target_compile_features(launch_stacks PRIVATE cxx_std_20)
target_link_libraries(launch_stacks PRIVATE gpuharness_journal)

# shaking.py runs this. CUB makes it slow to compile, so it is built only when it is asked for.
add_executable(kernel_bound EXCLUDE_FROM_ALL kernel_bound.cu)
set_target_properties(kernel_bound PROPERTIES CUDA_STANDARD 17)
target_compile_options(kernel_bound PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)
target_link_libraries(kernel_bound PRIVATE GTest::gtest_main)
gpuharness_attach(kernel_bound)
