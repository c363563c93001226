# Dependencies point up this file only. The first four enter the user's test process, so they use
# nothing but the standard library.
_gpuharness_component(os FOLDER os
  SOURCES background.cpp channel.cpp environment.cpp file.cpp meter.cpp orphans.cpp process.cpp signals.cpp
    signature.cpp stack.cpp text.cpp
  USES Threads::Threads ${CMAKE_DL_LIBS})

_gpuharness_component(config FOLDER config
  SOURCES invocation.cpp origin.cpp rules.cpp settings.cpp
  USES gpuharness_os)

_gpuharness_component(trace FOLDER trace
  SOURCES assembler.cpp busy_time.cpp chunk_supply.cpp journal_reader.cpp journal_writer.cpp loop_picker.cpp
    memory_ledger.cpp scope.cpp
  USES gpuharness_os)

_gpuharness_component(capture FOLDER capture
  SOURCES activity.cpp allocations.cpp api_callbacks.cpp attribution.cpp bounded.cpp call_details.cpp
    capture.cpp cold_cache.cpp contexts.cpp cupti_library.cpp driver.cpp elf_symbols.cpp
    entry_points.cpp faults.cpp footprint.cpp gpu_health.cpp graph_capture.cpp interposer.cpp machine.cpp
    memory_scan.cpp nvtx_collector.cpp nvtx_ranges.cpp region.cpp shake.cpp sink.cpp
  USES gpuharness_config gpuharness_trace)
target_include_directories(gpuharness_capture SYSTEM PRIVATE
  "${GPUHARNESS_CUPTI_INCLUDE_DIR}" ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(gpuharness_capture PRIVATE
  "GPUHARNESS_CUPTI_DIR=\"${gpuharness_cupti_dir}\"")

_gpuharness_component(analysis FOLDER analysis
  SOURCES advice.cpp blame.cpp comparison.cpp findings.cpp summary.cpp timeline.cpp
  USES gpuharness_config gpuharness_trace)

_gpuharness_component(artifacts FOLDER artifacts
  SOURCES attempt_name.cpp baseline.cpp call_stacks.cpp catalogue.cpp chrome_trace.cpp
    current_run.cpp excerpts.cpp gzip.cpp measures.cpp recorder.cpp recovery.cpp result.cpp
    retention.cpp run_folder.cpp store.cpp trace_events.cpp trace_file.cpp trace_stream.cpp
  USES gpuharness_analysis ${gpuharness_fmt} nlohmann_json::nlohmann_json ZLIB::ZLIB)

_gpuharness_component(report FOLDER report
  SOURCES ctest_tags.cpp differences.cpp html.cpp html_payload.cpp junit.cpp markdown.cpp markup.cpp
    overview.cpp run_summary.cpp terminal.cpp units.cpp
  USES gpuharness_artifacts)
include(report/page/embed.cmake)
