#pragma once

#include "common/protocol/comparison_pass.hpp"
#include "common/settings/settings.hpp"
#include "harness/intercept/process_state.hpp"

namespace gpuharness::debughooks {

/// The half of the pass CompareBuilds that runs in the test process.
void add_comparison_interceptors(const protocol::pass::CompareBuilds& request,
                                 intercept::ProcessState& process,
                                 const settings::Settings& settings);

}  // namespace gpuharness::debughooks
