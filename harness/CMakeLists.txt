# Code that watches and changes CUDA calls inside the test process. Only its components, and those
# that link them, see NVIDIA's headers.
_gpuharness_component(intercept USES gpuharness_journal gpuharness_settings gpuharness_values)
target_include_directories(gpuharness_intercept SYSTEM PUBLIC
  "${GPUHARNESS_CUPTI_INCLUDE_DIR}" ${CUDAToolkit_INCLUDE_DIRS})
include(instrument/sanitizer_api.cmake)
_gpuharness_component(shake USES gpuharness_instrument)
_gpuharness_component(capture USES gpuharness_intercept gpuharness_debuginfo)
target_compile_definitions(gpuharness_capture PRIVATE
  "GPUHARNESS_CUPTI_DIR=\"${gpuharness_cupti_dir}\"")

_gpuharness_component(meters USES gpuharness_capture gpuharness_protocol)

# The probe is a test program, so it uses libgpuharness as any other does: through its public headers.
add_executable(gpuharness_probe programs/machine.cpp programs/probe.cpp)
_gpuharness_own_code(gpuharness_probe)
_gpuharness_expose_headers(gpuharness_probe PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}/programs")
target_link_libraries(gpuharness_probe PRIVATE gpuharness gpuharness_capture gpuharness_instrument)
set_target_properties(gpuharness_probe PROPERTIES
  OUTPUT_NAME gpuharness-probe RUNTIME_OUTPUT_DIRECTORY "${gpuharness_bin_output}"
  DEBUG_POSTFIX "" INSTALL_RPATH "$ORIGIN/${gpuharness_bin_to_lib}")
