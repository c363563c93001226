#pragma once

#include "tool/replay/replay.hpp"
#include "tool/results/store.hpp"

namespace gpuharness::debughooks {

/// Replays a case to find the kernel and line of its fault or hang, and saves what it learns in
/// the result's `fault`. The status and the trace stay as they are. It does not throw.
void triage(artifacts::Attempt& attempt, const config::Settings& settings);

/// Replays a case, waiting around each launch, until the device faults.
Rehearsal step_to_fault(const Replayer& replayer);

/// A replay that is interrupted while the kernel of a hung case is running.
protocol::Plan plan_for_hang(const artifacts::Result& result);

}  // namespace gpuharness::debughooks
