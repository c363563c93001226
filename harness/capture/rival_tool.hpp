#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gpuharness::capture {

/// Names the profiler or debugger that this process runs under, if starting CUPTI would break it.
/// CUPTI's return codes cannot be relied on for this: under Nsight Systems and cuda-gdb it reports
/// success. gpuharness's own injection library does not count as a rival.
std::optional<std::string> rival_tool();

/// Names the tool that executes this program's code in the processor's place, as Valgrind does. A
/// program that replaces itself with another escapes from such a tool.
std::optional<std::string> hosting_tool();

/// Whether the executable has an adapter, as opposed to being started by `gpuharness run`.
bool program_is_attached();

/// What the user can do about a program that is a CUPTI client itself, as the end of a sentence.
std::string advice_on_own_cupti();

}  // namespace gpuharness::capture
