#pragma once

#include "harness/capture/cupti_library.hpp"

/// A process has room for one CUPTI client. A library that links CUPTI may never use it, as PyTorch
/// does not until its profiler starts. So the harness takes CUPTI, and hands it over on demand.
namespace gpuharness::capture {

/// Has `hand_over` called just before the program's first call of a function that starts or changes
/// a trace. That covers every library that uses the same libcupti.so, whenever it is loaded. The
/// calls that the harness makes through `cupti` do not count.
void call_before_another_client(const Cupti& cupti, void (*hand_over)());

/// Has `hand_over` called at once, unless that has happened. A forked child does this to take CUPTI
/// from its copy of the parent's session.
void hand_over_now();

}  // namespace gpuharness::capture
