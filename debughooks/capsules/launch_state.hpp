#pragma once

#include <string_view>
#include <vector>

#include "debughooks/capsules/reachable_memory.hpp"
#include "harness/intercept/calls.hpp"

/// Asks the CUDA driver for the parts of a capsule, other than allocations. The launch is passing
/// through the chain on this thread, which holds InternalCalls.
namespace gpuharness::debughooks {

capsule::Launch describe_launch(const intercept::LaunchCall& call);

/// The results refer to `launch`.
std::vector<ArgumentBytes> arguments_of(const intercept::LaunchCall& call,
                                        const capsule::Launch& launch);

/// The __device__, __constant__ and __managed__ variables of a loaded module.
std::vector<Pointee> variables_of(CUmodule module, std::string_view cubin);

/// Throws std::runtime_error if the kernel's code needs something that a capsule cannot hold.
void require_self_contained(std::string_view image, const std::string& symbol);

}  // namespace gpuharness::debughooks
