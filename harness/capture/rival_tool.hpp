#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gpuharness::capture {

/// Names the profiler or debugger that this process runs under, if starting CUPTI would break it.
/// CUPTI's return codes cannot be relied on for this: under Nsight Systems and cuda-gdb it reports
/// success. An injected library with the file name `own_injection` does not count as a rival.
std::optional<std::string> rival_tool(std::string_view own_injection = {});

}  // namespace gpuharness::capture
