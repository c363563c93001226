#pragma once

#include <cuda.h>

#include <cstdint>
#include <string>
#include <vector>

namespace gpuharness::capture {

/// Records the calling thread's stack for this call. It takes several microseconds.
void record_stack(std::uint32_t correlation);

/// The bytes of each argument of a launch; none if the driver is too old to give their sizes.
std::vector<std::string_view> arguments_of(CUfunction function, void** arguments);

void record_arguments(std::uint32_t correlation, CUfunction function, void** arguments);

}  // namespace gpuharness::capture
