#pragma once

#include "harness/capture/cupti_library.hpp"

namespace gpuharness::capture {

/// Journals API calls and launches as they are made, and tracks contexts and streams.
/// `cupti` must live to the end of the process. `on_first_context` runs inside the driver, so it
/// may make no CUDA call. Throws std::runtime_error.
CUpti_SubscriberHandle subscribe_to_calls(const Cupti& cupti, void (*on_first_context)());

/// Records a stack for every call, and the arguments of a scope's first `launches`. Otherwise
/// stacks are taken only for allocations and errors, and inside a region.
void record_full_detail(std::uint64_t launches);

/// Whether CUPTI has reported any call of the harness's own, which shows that it works.
bool own_calls_seen();

/// Whether a graph with conditional nodes has been built.
bool conditional_graphs_seen();

}  // namespace gpuharness::capture
