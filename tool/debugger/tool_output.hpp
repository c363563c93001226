#pragma once

#include <string_view>

#include "tool/analysis/blame.hpp"

/// Reads what NVIDIA's tools print. Each fills in what it finds and returns whether it found any.
namespace gpuharness::debugger::tool_output {

/// The first error in compute-sanitizer's report.
bool read_sanitizer(std::string_view output, analysis::Fault& fault);

/// The line that the driver prints for a failed assert in a kernel.
bool read_assertion(std::string_view output, analysis::Fault& fault);

/// cuda-gdb's backtrace in a kernel. The line is the innermost that is not in a CUDA header.
bool read_backtrace(std::string_view output, analysis::Fault& fault);

}  // namespace gpuharness::debugger::tool_output
