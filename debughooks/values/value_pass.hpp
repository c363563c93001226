#pragma once

#include "common/protocol/value_passes.hpp"
#include "common/settings/settings.hpp"
#include "harness/intercept/process_state.hpp"

namespace gpuharness::debughooks {

/// The half of the pass TraceValue that runs in the test process.
void add_value_interceptors(const protocol::pass::TraceValue& request,
                            intercept::ProcessState& process, const settings::Settings& settings);

}  // namespace gpuharness::debughooks
