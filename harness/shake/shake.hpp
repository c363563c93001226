#pragma once

#include "common/settings/settings.hpp"
#include "harness/intercept/process_state.hpp"

/// Shaking disturbs what correct code cannot depend on, so that code which does depend on it fails
/// its own assertions. It disturbs the relative speed of streams and the content of new memory.
namespace gpuharness::shake {

/// Adds the interceptors that GPUHARNESS_SHAKE asks for to the chain.
void add_interceptors(intercept::ProcessState& process, const settings::Settings& settings);

}  // namespace gpuharness::shake
