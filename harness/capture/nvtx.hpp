#pragma once

#include <cstdint>

namespace gpuharness::capture::nvtx {

/// Ranges in the domain "gpuharness", for whichever tool is listening.
void push(const char* name);
void pop();

/// The same for a range that another thread may end.
std::uint64_t start(const char* name);
void end(std::uint64_t range);

/// Makes this library the process's NVTX tool, so that the program's ranges and names go straight
/// into the journal. It leaves a tool that the user chose in place, and notes that.
void collect();

}  // namespace gpuharness::capture::nvtx
