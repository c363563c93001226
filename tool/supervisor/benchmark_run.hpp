#pragma once

#include "tool/supervisor/run_state.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::supervisor {

/// Runs a benchmark program in two passes. Tracing slows a launch-bound loop by a third or more, so
/// the process whose times are reported never loads CUPTI, and is handed its counters.
support::Exit run_benchmarks(const support::Command& command, RunState& run);

}  // namespace gpuharness::supervisor
