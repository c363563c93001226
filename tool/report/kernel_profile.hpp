#pragma once

#include <string>

#include "tool/analysis/counters.hpp"
#include "tool/analysis/kernel_names.hpp"
#include "tool/analysis/line_profile.hpp"

/// Says why kernels take their time, for `gpuharness profile`, `gpuharness show` and the page.
namespace gpuharness::report {

/// Gives "bound by DRAM bandwidth", or nothing for a launch without hardware counters.
std::string bound_text(const analysis::MeasuredLaunch& launch);

/// Gives "61% reached of 75% possible, limited by 80 registers a thread", or nothing.
std::string occupancy_text(const analysis::MeasuredLaunch& launch);

/// What is known about one kernel. Either of the pointers may be null.
struct KernelEvidence {
  std::string name;
  const analysis::MeasuredLaunch* launch = nullptr;
  const analysis::CountedFunction* function = nullptr;  ///< It is one of `profile`.
  std::string remark;                                   ///< It ends the first line.
};

/// Gives about five lines, each with its line feed.
std::string kernel_profile_lines(const KernelEvidence& kernel, const analysis::LineProfile& profile,
                                 const analysis::KernelLabels& labels);

/// Does that for the costliest of an attempt's measured launches, or else of its counted functions.
std::string measured_kernel_lines(const std::vector<analysis::MeasuredLaunch>& launches,
                                  const analysis::LineProfile& profile, std::size_t most);

}  // namespace gpuharness::report
