#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tool/analysis/blame.hpp"

/// Reads what NVIDIA's tools print about a fault or hang. Each function adds what it finds to
/// `fault`, and returns whether the output held the report that it looks for. A kernel that is
/// already named in `fault` stays. The source line is the innermost that is not in a library's
/// header, and the user's frames outside it are its callers.
namespace gpuharness::debugger::tool_output {

/// A line of compute-sanitizer's report. An error is a heading followed by indented details.
struct SanitizerLine {
  std::string text;
  bool is_heading = false;
};

/// Gives nothing for a line that the program itself printed.
std::optional<SanitizerLine> sanitizer_line(std::string_view raw);

/// Reads a text such as "at FUNCTION+0x80 in FILE:LINE".
std::optional<os::Frame> sanitizer_place(const std::string& text);

/// Reads the first error in compute-sanitizer's report.
bool read_sanitizer(std::string_view output, analysis::Fault& fault);

/// The address of the block that read_sanitizer() has put into `fault.nearest_allocation`, if any.
std::optional<std::uint64_t> nearest_allocation_start(const analysis::Fault& fault);

/// Reads the line that the CUDA driver prints for a failed assert in a kernel.
bool read_assertion(std::string_view output, analysis::Fault& fault);

/// Reads cuda-gdb's backtrace of a kernel.
bool read_backtrace(std::string_view output, analysis::Fault& fault);

struct HostCrash {
  std::string signal;  ///< Such as "SIGSEGV".
  /// As the debugger words them, from the innermost up to the framework's call of the case.
  os::Strings frames;
};

/// Reads the debugger's report of a signal, and the backtrace that follows it.
std::optional<HostCrash> read_host_crash(std::string_view output);

}  // namespace gpuharness::debugger::tool_output
