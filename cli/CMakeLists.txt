add_executable(gpuharness_cli
  after_ctest.cpp case_argument.cpp debug.cpp diff.cpp doctor.cpp outputs.cpp report.cpp
  run.cpp show.cpp triage.cpp
  supervisor/benchmark_run.cpp supervisor/console.cpp supervisor/deadlines.cpp
  supervisor/housekeeping.cpp supervisor/injection.cpp supervisor/inquest.cpp supervisor/progress.cpp
  supervisor/recording.cpp supervisor/replay_quota.cpp supervisor/supervisor.cpp
  supervisor/test_process.cpp)
add_executable(gpuharness::cli ALIAS gpuharness_cli)
_gpuharness_own_code(gpuharness_cli)
target_link_libraries(gpuharness_cli PRIVATE gpuharness_debugging)
set_target_properties(gpuharness_cli PROPERTIES
  OUTPUT_NAME gpuharness EXPORT_NAME cli RUNTIME_OUTPUT_DIRECTORY "${gpuharness_bin_output}"
  DEBUG_POSTFIX "" INSTALL_RPATH_USE_LINK_PATH ON)

# The argument parser is the slowest file to compile, so it is not optimised. It must then be linked
# last, or the whole command would use its copies of the standard library's templates.
_gpuharness_component(arguments SOURCES main.cpp USES CLI11::CLI11)
target_compile_options(gpuharness_arguments PRIVATE -O0)
target_compile_definitions(gpuharness_arguments PRIVATE "GPUHARNESS_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(gpuharness_cli PRIVATE gpuharness_report gpuharness_artifacts gpuharness_analysis
  gpuharness_trace gpuharness_config gpuharness_os gpuharness_arguments)

add_executable(gpuharness_probe probe.cpp)
_gpuharness_own_code(gpuharness_probe)
target_link_libraries(gpuharness_probe PRIVATE gpuharness gpuharness_capture)
set_target_properties(gpuharness_probe PROPERTIES
  OUTPUT_NAME gpuharness-probe RUNTIME_OUTPUT_DIRECTORY "${gpuharness_bin_output}"
  DEBUG_POSTFIX "" INSTALL_RPATH "$ORIGIN/${gpuharness_bin_to_lib}")
add_dependencies(gpuharness_cli gpuharness_probe gpuharness_injection)
