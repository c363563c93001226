#pragma once

#include "tool/replay/replay.hpp"
#include "tool/results/store.hpp"

namespace gpuharness::replay {

/// Replays a case to find the kernel and line of its fault or hang, and saves what it learns in
/// the result's `fault`. The status and the trace stay as they are. It does not throw.
void triage(results::Attempt& attempt, const settings::Settings& settings);

/// Replays a case, waiting around each launch, until the device faults.
ReplayResult step_to_fault(const Replayer& replayer);

/// A replay that is interrupted while the kernel of a hung case is running.
protocol::pass::InterruptKernel plan_for_hang(const results::Result& result);

inline std::string describe_hang(const results::Result& result) {
  return "the kernel that " + result.ref.name + " hangs in";
}

}  // namespace gpuharness::replay
