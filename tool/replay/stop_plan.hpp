#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tool/debugger/stop_choice.hpp"
#include "tool/replay/pass.hpp"
#include "tool/replay/replayer.hpp"

/// Works out how a replay under the debugger gets into the right kernel. That usually takes a trial
/// replay without the debugger, which shows whether the failure recurs, and at which launch.
namespace gpuharness::replay {

/// It continues the description of a stop at the entry of a kernel that faults.
constexpr const char* advice_at_faulting_launch =
    "\n`continue` runs to the fault. But cuda-gdb misses a bad store near the end of an "
    "optimised kernel, and the program then goes on: build with nvcc -G to stop there";

struct StopPlan {
  Selection selection = Selection::case_alone;
  debugger::Stop stop;
  /// It is set for a kernel that hangs, which is interrupted and not stopped at its entry.
  std::optional<protocol::pass::InterruptKernel> interrupt;

  /// What the replay under cuda-gdb is to do. `time_limit` is for the search for a thread.
  protocol::Pass pass(const os::Path& arguments_file, os::Seconds time_limit) const;
};

/// Whether a debugger replay is still to come in this diagnosis.
bool needs_debugger_replay(const Diagnosis& diagnosis);

/// Whether that replay would stop at a finding that explains a wrong result, if there were one. It
/// runs no replay, and says true where only a replay could tell.
bool stops_at_explanation(const Diagnosis& diagnosis);

/// Of the findings that name the launch in which a result went wrong, the one with the earliest
/// launch. A first NaN that may be unrelated gives way to any store or confirmed error. Null if
/// there is none.
const analysis::Finding* finding_to_stop_at(const analysis::Findings& findings);

/// Throws std::runtime_error, which says why there is no kernel to stop in.
StopPlan plan_stop(const Replayer& replayer, const Diagnosis& diagnosis);

}  // namespace gpuharness::replay
