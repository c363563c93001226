cmake_minimum_required(VERSION 3.25...4.4)
project(gpuharness VERSION 0.2.0 LANGUAGES CXX
  DESCRIPTION "Traces and debugs the GPU work of GoogleTest cases")

option(GPUHARNESS_BUILD_TESTS "Build gpuharness's own tests (ON, OFF or unit)" ${PROJECT_IS_TOP_LEVEL})
option(GPUHARNESS_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(GPUHARNESS_INSTALL "Add install rules for gpuharness" ${PROJECT_IS_TOP_LEVEL})
option(GPUHARNESS_WERROR "Treat warnings in gpuharness's code as errors" OFF)
string(COMPARE EQUAL "${GPUHARNESS_BUILD_TESTS}" unit gpuharness_unit_tests_only)

include(GNUInstallDirs)
include(cmake/build/dependencies.cmake)
include(cmake/build/components.cmake)

add_subdirectory(common)
add_subdirectory(harness)
add_subdirectory(debughooks)
add_subdirectory(listeners)
add_subdirectory(tool)

# gpuharness_install_runtime lays its copy out in the same way.
set_target_properties(gpuharness PROPERTIES
  GPUHARNESS_LIB_DIR "${gpuharness_lib_dir}" GPUHARNESS_BIN_DIR "${gpuharness_bin_dir}"
  EXPORT_PROPERTIES "GPUHARNESS_LIB_DIR;GPUHARNESS_BIN_DIR")

include(cmake/gpuharness_commands.cmake)
if(GPUHARNESS_INSTALL)
  include(cmake/build/install.cmake)
endif()

if(gpuharness_unit_tests_only)
  enable_testing()
  add_subdirectory(tests)
  return()
endif()

if(GPUHARNESS_BUILD_TESTS OR GPUHARNESS_BUILD_EXAMPLES)
  # Native code only: compiling PTX at start-up would distort timings.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    include(cmake/build/architectures.cmake)
  endif()
  enable_language(CUDA)
  enable_testing()
endif()
if(GPUHARNESS_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(GPUHARNESS_BUILD_TESTS)
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
