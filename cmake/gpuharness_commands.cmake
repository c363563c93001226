# Defines gpuharness's public CMake commands. Both find_package and add_subdirectory read this file.
include_guard(GLOBAL)

# Commands keep the policies under which they were defined, whatever the project asks for.
cmake_policy(VERSION 3.25...4.4)
include("${CMAKE_CURRENT_LIST_DIR}/gpuharness_attach.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuharness_discover_tests.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuharness_add_benchmark.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuharness_install_runtime.cmake")
