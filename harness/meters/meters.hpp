#pragma once

#include "harness/capture/capture.hpp"

/// GPUHARNESS_DETAIL=lines and GPUHARNESS_DETAIL=counters, which measure the insides of kernels
/// through CUPTI's profiling interfaces.
namespace gpuharness::meters {

/// Adds the interceptor that `detail` needs, if any. Call it before `capture` starts. `launches`
/// are as in protocol::pass::ReadCounters.
void add_meter(intercept::ProcessState& process, capture::Capture& capture, settings::Detail detail,
               const os::Strings& launches = {});

}  // namespace gpuharness::meters
