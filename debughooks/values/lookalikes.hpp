#pragma once

#include <string>
#include <vector>

#include "common/protocol/value_passes.hpp"

/// GoogleTest prints only the first 32 elements of two containers that differ. To find where they
/// do, a replay looks in the host's memory for the container that was expected.
namespace gpuharness::debughooks {

/// Keeps the last few heap blocks of about this size from being reused once they are freed. A
/// temporary container is destroyed before its assertion reports the failure. 0 holds no more.
void hold_freed_blocks(std::uint64_t bytes);

/// The bytes at the top of the calling thread's stack, with its callers' registers among them.
std::string top_of_own_stack();

/// Fills in the `lookalikes` of the newest handovers.
void add_lookalikes(std::vector<protocol::trace::Handover>& handovers, const std::string& stack);

}  // namespace gpuharness::debughooks
