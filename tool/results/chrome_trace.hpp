#pragma once

#include "tool/results/call_stacks.hpp"
#include "tool/results/result.hpp"
#include "tool/results/trace_file.hpp"

namespace gpuharness::results {

/// Turns a scope into a trace in Chrome's JSON format, which Perfetto and the report page read. The
/// caller commits the trace. If the scope has an overflow sink, that must be a TraceStream, and
/// this finishes it. If `stacks` is not null, each call shows where it was made.
std::shared_ptr<TraceFile> chrome_trace(const journal::Scope& scope, const journal::Names& names,
                                        const Result& result, CallStacks* stacks,
                                        const os::Path& scratch);

}  // namespace gpuharness::results
