#pragma once

#include "tool/results/call_stacks.hpp"
#include "tool/results/result.hpp"
#include "tool/results/trace_file.hpp"

namespace gpuharness::results {

/// The scope as Chrome trace JSON, ready to be committed. It uses up the scope's stream, which must
/// be a TraceStream. With `stacks`, each call shows where it was made.
std::shared_ptr<TraceFile> chrome_trace(const journal::Scope& scope, const journal::Names& names,
                                        const Result& result, CallStacks* stacks,
                                        const os::Path& scratch);

}  // namespace gpuharness::results
