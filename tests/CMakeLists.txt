find_package(GTest 1.12 REQUIRED)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
include_directories("${PROJECT_SOURCE_DIR}")
include_directories(SYSTEM "${GPUHARNESS_CUPTI_INCLUDE_DIR}" ${CUDAToolkit_INCLUDE_DIRS})

add_subdirectory(unit)
if(NOT gpuharness_unit_tests_only)
  add_subdirectory(standin)
  add_subdirectory(subjects)
  add_subdirectory(e2e)
endif()
