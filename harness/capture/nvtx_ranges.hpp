#pragma once

#include <cstdint>

/// Emits NVTX ranges in the domain "gpuharness", so that a profiler such as Nsight Systems shows
/// where each suite and case begins and ends. With no profiler listening they cost almost nothing.
namespace gpuharness::capture::nvtx {

void push(const char* name);
void pop();

/// Starts a range that a different thread may end, and returns its id.
std::uint64_t start(const char* name);
void end(std::uint64_t range);

}  // namespace gpuharness::capture::nvtx
