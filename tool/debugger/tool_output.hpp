#pragma once

#include <string_view>

#include "tool/analysis/blame.hpp"

/// Reads what NVIDIA's tools print about a fault or hang. Each function adds what it finds to
/// `fault`, and returns whether the output held the report that it looks for. A kernel that is
/// already named in `fault` stays. The source line is the innermost that is not in a CUDA header.
namespace gpuharness::debugger::tool_output {

/// Reads the first error in compute-sanitizer's report.
bool read_sanitizer(std::string_view output, analysis::Fault& fault);

/// Reads the line that the CUDA driver prints for a failed assert in a kernel.
bool read_assertion(std::string_view output, analysis::Fault& fault);

/// Reads cuda-gdb's backtrace of a kernel.
bool read_backtrace(std::string_view output, analysis::Fault& fault);

}  // namespace gpuharness::debugger::tool_output
