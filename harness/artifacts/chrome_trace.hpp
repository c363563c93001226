#pragma once

#include "harness/artifacts/call_stacks.hpp"
#include "harness/artifacts/result.hpp"
#include "harness/artifacts/trace_file.hpp"

namespace gpuharness::artifacts {

/// The scope as Chrome trace JSON, ready to be committed. It uses up the scope's stream, which must
/// be a TraceStream. With `stacks`, each call shows where it was made.
std::shared_ptr<TraceFile> chrome_trace(const trace::Scope& scope, const trace::Names& names,
                                        const Result& result, CallStacks* stacks,
                                        const os::Path& scratch);

}  // namespace gpuharness::artifacts
