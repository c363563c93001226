#pragma once

#include <string_view>

#include "tool/analysis/findings.hpp"

namespace gpuharness::debugger {

struct SanitizerFindings {
  /// One for each kind of error at each source line, however many threads and launches made it.
  /// Each message begins with the tool's name and a colon.
  analysis::Findings findings;
  std::uint64_t reports = 0;
  bool process_was_killed = false;  ///< The tool says that a signal ended the program.
  bool saw_no_cuda = false;         ///< It says that the program ended before it had used CUDA.
};

/// Reads a stretch of the output of compute-sanitizer's `tool`.
SanitizerFindings read_sanitizer_findings(std::string_view output, const std::string& tool);

inline bool is_from_sanitizer(const analysis::Finding& finding, const std::string& tool) {
  return finding.message.starts_with(tool + ": ");
}

}  // namespace gpuharness::debugger
