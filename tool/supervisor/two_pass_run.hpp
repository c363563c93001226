#pragma once

#include "tool/supervisor/exit_status.hpp"
#include "tool/supervisor/run_state.hpp"

/// Tracing slows a launch-bound loop by a third or more, so a benchmark program runs twice. The
/// capture pass runs each benchmark briefly under CUPTI, out of sight. The timing pass, whose times
/// are reported, never loads CUPTI, and is handed the counters that the capture pass measured.
namespace gpuharness::supervisor {

/// Runs both passes. The run's driver must have two-pass commands, and its greeting must be known.
RunEnd run_in_two_passes(const support::Command& command, RunState& run);

}  // namespace gpuharness::supervisor
