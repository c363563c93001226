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

# These are test programs, so they use libgpuharness as any other does: through its public headers.
function(_gpuharness_program target name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;USES")
  list(TRANSFORM arg_SOURCES PREPEND programs/)
  add_executable(${target} ${arg_SOURCES})
  _gpuharness_own_code(${target})
  _gpuharness_expose_headers(${target} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}/programs")
  target_link_libraries(${target} PRIVATE gpuharness ${arg_USES})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${gpuharness_bin_output}"
    DEBUG_POSTFIX "" INSTALL_RPATH "$ORIGIN/${gpuharness_bin_to_lib}")
endfunction()

_gpuharness_program(gpuharness_probe gpuharness-probe
  SOURCES machine.cpp probe.cpp USES gpuharness_capture gpuharness_instrument)
_gpuharness_program(gpuharness_capsule_runner gpuharness-capsule
  SOURCES capsule_runner.cpp fixed_addresses.cpp loaded_capsule.cpp
  USES gpuharness_intercept gpuharness_protocol)
