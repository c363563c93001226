# All that handles a journal's records is compiled again under the sanitizers, and comes first in the
# link. The rest, which is mostly JSON and slow to compile, is taken as it is.
add_compile_options(-O0 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
get_target_property(trace gpuharness_journal SOURCES)
get_target_property(analysis gpuharness_analysis SOURCES)
set(traces results/chrome_trace.cpp results/trace_events.cpp results/trace_stream.cpp)

add_executable(journal_fuzzer journal_fuzzer.cpp)
list(TRANSFORM traces PREPEND "${PROJECT_SOURCE_DIR}/tool/")
target_sources(journal_fuzzer PRIVATE ${trace} ${analysis} ${traces})
set_target_properties(journal_fuzzer PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(journal_fuzzer PRIVATE gpuharness_report)
target_link_options(journal_fuzzer PRIVATE -fsanitize=address,undefined LINKER:--allow-multiple-definition)
