# Dependencies point up this file only. The first four enter the user's test process, so they use
# nothing but the standard library.
_gpuharness_component(os
  SOURCES os/channel.cpp os/environment.cpp os/file.cpp os/orphans.cpp os/process.cpp
    os/signals.cpp os/signature.cpp os/stack.cpp os/text.cpp
  USES Threads::Threads ${CMAKE_DL_LIBS})

_gpuharness_component(config SOURCES config/invocation.cpp config/rules.cpp config/settings.cpp
  USES gpuharness_os)

_gpuharness_component(trace
  SOURCES trace/assembler.cpp trace/busy_time.cpp trace/journal_reader.cpp trace/journal_writer.cpp
    trace/loop_picker.cpp trace/memory_ledger.cpp trace/scope.cpp
  USES gpuharness_os)

_gpuharness_component(capture
  SOURCES capture/activity.cpp capture/api_callbacks.cpp capture/attribution.cpp capture/bounded.cpp
    capture/capture.cpp capture/cold_cache.cpp capture/contexts.cpp capture/gpu_health.cpp capture/cupti_library.cpp capture/driver.cpp
    capture/elf_symbols.cpp capture/entry_points.cpp capture/faults.cpp capture/graph_capture.cpp
    capture/interposer.cpp capture/machine.cpp capture/nvtx_collector.cpp capture/nvtx_ranges.cpp
    capture/allocations.cpp capture/call_details.cpp capture/memory_scan.cpp capture/region.cpp
    capture/shake.cpp capture/sink.cpp
  USES gpuharness_config gpuharness_trace)
target_include_directories(gpuharness_capture SYSTEM PRIVATE
  "${GPUHARNESS_CUPTI_INCLUDE_DIR}" ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(gpuharness_capture PRIVATE
  "GPUHARNESS_CUPTI_DIR=\"${gpuharness_cupti_dir}\"")

_gpuharness_component(analysis
  SOURCES analysis/advice.cpp analysis/blame.cpp analysis/findings.cpp analysis/summary.cpp analysis/timeline.cpp
  USES gpuharness_config gpuharness_trace)

_gpuharness_component(artifacts
  SOURCES artifacts/call_stacks.cpp artifacts/chrome_trace.cpp artifacts/recorder.cpp artifacts/recovery.cpp artifacts/result.cpp
    artifacts/run_folder.cpp artifacts/store.cpp artifacts/trace_file.cpp
  USES gpuharness_analysis fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB)

_gpuharness_component(report
  SOURCES report/ctest_tags.cpp report/terminal.cpp report/units.cpp
  USES gpuharness_artifacts)
