#pragma once

#include <string>
#include <vector>

#include "tool/analysis/counters.hpp"
#include "tool/analysis/line_profile.hpp"

namespace gpuharness::analysis {

struct CostlyLine {
  const CountedLine* line = nullptr;
  /// Its largest share of the kernel's work and a remedy, as in "62% of the instructions; ...".
  std::string text;
};

/// Ranks a function's lines by their shares of its instructions and memory accesses. With a
/// `launch`, each share weighs as much as its unit was busy. The counts are not times, so a line
/// that mostly waits may rank too low.
std::vector<CostlyLine> costliest_lines(const CountedFunction& function,
                                        const MeasuredLaunch* launch, std::size_t most);

}  // namespace gpuharness::analysis
