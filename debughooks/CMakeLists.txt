# The half that runs in the test process.
_gpuharness_component(hooks
  SOURCES ide_wait.cpp launch_gate.cpp supervisor_link.cpp watchdog.cpp
  USES gpuharness_capture)

# The half that runs in the supervisor.
_gpuharness_component(debugging
  SOURCES debug_session.cpp debugger.cpp first_bad_kernel.cpp gdb_scripts.cpp leak_check.cpp
    replay.cpp stop_choice.cpp terminal.cpp tool_output.cpp tools.cpp triage.cpp under_tool.cpp
  USES gpuharness_report)
target_compile_definitions(gpuharness_debugging PRIVATE
  "GPUHARNESS_CUDA_BIN_DIR=\"${CUDAToolkit_BIN_DIR}\""
  "GPUHARNESS_LIBRARIES_FROM_TOOL=\"${gpuharness_bin_to_lib}\"")
