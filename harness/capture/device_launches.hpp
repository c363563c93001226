#pragma once

#include <functional>
#include <string_view>
#include <vector>

namespace gpuharness::capture {

/// Gives the symbols of the kernels in a cubin that can launch work from the device, through
/// dynamic parallelism or cudaGraphLaunch. CUPTI reports none of that work and gives no sign of it,
/// so this follows the call graph that NVIDIA's compiler leaves in the cubin. The results point
/// into `cubin`. Anything but a well-formed cubin gives none.
std::vector<std::string_view> kernels_that_launch(std::string_view cubin);

/// Gives likewise the kernels that can call a function whose symbol `is_wanted` accepts.
std::vector<std::string_view> kernels_that_call(
    std::string_view cubin, const std::function<bool(std::string_view)>& is_wanted);

}  // namespace gpuharness::capture
