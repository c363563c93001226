# Makes gpuharness_instrument. Without the Sanitizer API's headers it only says what is missing.
find_path(GPUHARNESS_SANITIZER_INCLUDE_DIR sanitizer_patching.h
  HINTS ${toolkit_roots} PATH_SUFFIXES compute-sanitizer/include)
if(NOT GPUHARNESS_SANITIZER_INCLUDE_DIR OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  message(STATUS "gpuharness: no Sanitizer API (cuda-sanitizer-api) or no nvcc, so a wrong value "
    "will be traced to its launch but not to its line and thread, and warps cannot be shaken")
  _gpuharness_component(instrument USES gpuharness_intercept gpuharness_debuginfo gpuharness_protocol
    EXCEPT sanitizer_library.cpp sanitizer_patcher.cpp sanitizer_switch.cpp)
  return()
endif()

set(patch_folder "${CMAKE_CURRENT_BINARY_DIR}/device_patches")
set(host_compiler "")
if(CMAKE_CUDA_HOST_COMPILER)
  set(host_compiler -ccbin "${CMAKE_CUDA_HOST_COMPILER}")
endif()
set(patch_sources device_patches.cu embed.cmake access_log.h access_patch.cuh conflict_log.h
  conflict_patch.cuh store_log.h store_patch.cuh warp_plan.h warp_patch.cuh)
list(TRANSFORM patch_sources PREPEND instrument/)
file(MAKE_DIRECTORY "${patch_folder}")
add_custom_command(OUTPUT "${patch_folder}/device_patches.h" VERBATIM
  DEPENDS ${patch_sources}
  COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" ${host_compiler} --fatbin --compile-as-tools-patch
    -arch=all-major -Wno-deprecated-gpu-targets -I "${GPUHARNESS_SANITIZER_INCLUDE_DIR}"
    "${CMAKE_CURRENT_LIST_DIR}/device_patches.cu" -o device_patches.fatbin
  COMMAND "${CMAKE_COMMAND}" -P "${CMAKE_CURRENT_LIST_DIR}/embed.cmake"
  WORKING_DIRECTORY "${patch_folder}")

_gpuharness_component(instrument USES gpuharness_intercept gpuharness_debuginfo gpuharness_protocol
  EXCEPT no_sanitizer_api.cpp)
target_sources(gpuharness_instrument PRIVATE "${patch_folder}/device_patches.h")
target_include_directories(gpuharness_instrument SYSTEM PRIVATE
  "${GPUHARNESS_SANITIZER_INCLUDE_DIR}" "${patch_folder}")
cmake_path(GET GPUHARNESS_SANITIZER_INCLUDE_DIR PARENT_PATH sanitizer_folder)
target_compile_definitions(gpuharness_instrument PRIVATE
  "GPUHARNESS_SANITIZER_DIR=\"${sanitizer_folder}\"")
