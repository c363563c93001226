#pragma once

#include "common/protocol/passes.hpp"
#include "harness/capture/capture.hpp"
#include "harness/intercept/process_state.hpp"

namespace gpuharness::debughooks {

/// The half of each replay pass that runs in the test process: adds the interceptors that the pass
/// needs to the chain. If the original run was shaken, so is the replay.
void add_interceptors_for(const protocol::Pass& pass, intercept::ProcessState& process,
                          capture::Capture& capture, const settings::Settings& settings);

}  // namespace gpuharness::debughooks
