# Code that watches and changes CUDA calls inside the test process.
_gpuharness_component(harness FOLDER "${CMAKE_CURRENT_SOURCE_DIR}" EXCEPT programs/probe.cpp
  USES gpuharness_protocol)
target_include_directories(gpuharness_harness SYSTEM PUBLIC
  "${GPUHARNESS_CUPTI_INCLUDE_DIR}" ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(gpuharness_harness PRIVATE
  "GPUHARNESS_CUPTI_DIR=\"${gpuharness_cupti_dir}\"")

add_executable(gpuharness_probe programs/probe.cpp)
_gpuharness_own_code(gpuharness_probe)
target_link_libraries(gpuharness_probe PRIVATE gpuharness gpuharness_harness)
set_target_properties(gpuharness_probe PROPERTIES
  OUTPUT_NAME gpuharness-probe RUNTIME_OUTPUT_DIRECTORY "${gpuharness_bin_output}"
  DEBUG_POSTFIX "" INSTALL_RPATH "$ORIGIN/${gpuharness_bin_to_lib}")
