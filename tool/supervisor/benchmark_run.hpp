#pragma once

#include "common/os/process.hpp"
#include "tool/supervisor/run_state.hpp"

namespace gpuharness::cli {

/// Runs a benchmark program in two passes. Tracing slows a launch-bound loop by a third or more, so
/// the process whose times are reported never loads CUPTI, and is handed its counters.
os::Exit run_benchmarks(const os::Command& command, RunState& run);

}  // namespace gpuharness::cli
