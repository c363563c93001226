# Programs that the end-to-end tests run. They are not tests themselves.
# Host code is not optimised, so that stacks show every call. Device code is, unless it has -G.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(CMAKE_CUDA_FLAGS_${build_type} "")

add_library(portable_cases OBJECT blame_cases.cpp portable_cases.cpp region_cases.cpp sharing_cases.cpp)
set_source_files_properties(blame_cases.cpp PROPERTIES COMPILE_OPTIONS -g1)
target_link_libraries(portable_cases PUBLIC GTest::gmock GTest::gtest_main gpuharness::gpuharness ${CMAKE_DL_LIBS})

add_executable(standin_cases device_standin.cpp)
target_link_libraries(standin_cases PRIVATE portable_cases standin_cuda)
# Bound at load time, before the harness starts: the harder case for intercepting launches.
target_link_options(standin_cases PRIVATE -Wl,-z,now)
gpuharness_attach(standin_cases)

add_executable(untraced_cases untraced_cases.cpp device_standin.cpp)
target_link_libraries(untraced_cases PRIVATE GTest::gtest_main standin_cuda)
gpuharness_attach(untraced_cases)

add_library(device_cuda OBJECT device_cuda.cu)
add_library(cuda_cases OBJECT cuda_cases.cu fault_cases.cu)
target_link_libraries(cuda_cases PUBLIC GTest::gtest)
set_source_files_properties(cuda_cases.cu fault_cases.cu PROPERTIES COMPILE_OPTIONS -lineinfo)
set_source_files_properties(device_cuda.cu PROPERTIES COMPILE_OPTIONS -G)

add_executable(gpu_cases)
target_link_libraries(gpu_cases PRIVATE portable_cases cuda_cases device_cuda)
gpuharness_attach(gpu_cases)

# The other runtime, and the other default stream.
add_executable(gpu_cases_shared device_cuda.cu)
target_link_libraries(gpu_cases_shared PRIVATE portable_cases)
target_compile_options(gpu_cases_shared PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--default-stream=per-thread>)
set_target_properties(gpu_cases_shared PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
gpuharness_attach(gpu_cases_shared)

add_executable(hidden_bugs hidden_bugs.cu)
target_link_libraries(hidden_bugs PRIVATE GTest::gmock GTest::gtest_main)
target_compile_options(hidden_bugs PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo -Xcompiler=-g1>)
gpuharness_attach(hidden_bugs)

add_library(own_cupti_cases OBJECT own_cupti.cpp)
target_link_libraries(own_cupti_cases PUBLIC GTest::gtest_main "${GPUHARNESS_CUPTI_LIBRARY}")
foreach(program own_cupti own_cupti_opted_out)
  add_executable(${program})
  target_link_libraries(${program} PRIVATE own_cupti_cases)
endforeach()
gpuharness_attach(own_cupti)
gpuharness_attach(own_cupti_opted_out NO_CUPTI)

add_executable(standin_unattached unattached.cpp device_standin.cpp)
target_link_libraries(standin_unattached PRIVATE standin_cuda ${CMAKE_DL_LIBS})
add_executable(gpu_unattached unattached.cpp)
target_link_libraries(gpu_unattached PRIVATE device_cuda ${CMAKE_DL_LIBS})

add_library(nvtx_witness MODULE nvtx_witness.cpp)
add_executable(deny_attach deny_attach.cpp)

find_package(benchmark 1.7 REQUIRED)
add_library(portable_benchmarks OBJECT portable_benchmarks.cpp)
target_link_libraries(portable_benchmarks PUBLIC benchmark::benchmark)

add_executable(standin_benchmarks device_standin.cpp)
gpuharness_attach(standin_benchmarks)
target_link_libraries(standin_benchmarks PRIVATE portable_benchmarks benchmark::benchmark_main standin_cuda)

add_library(cuda_benchmarks OBJECT cuda_benchmarks.cu)
target_link_libraries(cuda_benchmarks PUBLIC benchmark::benchmark)
foreach(program gpu_benchmarks gpu_benchmarks_plain)
  add_executable(${program})
  target_link_libraries(${program} PRIVATE portable_benchmarks cuda_benchmarks device_cuda)
endforeach()
gpuharness_attach(gpu_benchmarks)

# Each of these files adds the programs for one subject.
file(GLOB subjects CONFIGURE_DEPENDS *.cmake)
foreach(subject IN LISTS subjects)
  include("${subject}")
endforeach()
