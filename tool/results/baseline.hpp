#pragma once

#include "common/os/file.hpp"
#include "tool/analysis/comparison.hpp"

/// The file that a project checks in. docs/diff.md describes it.
namespace gpuharness::results {

constexpr int baseline_format = 1;

/// Throws std::runtime_error, which names the file and the entry that is wrong.
analysis::RunMeasures read_baseline(const os::Path& file);

/// Sorted, with a line for each figure or kernel, so that a change is a small diff.
std::string baseline_text(const analysis::RunMeasures& measures);

/// The cases of `next`. Entries of `old` stay where `next` has no measures, as do times that have
/// not clearly changed, so that updating twice gives the same file.
analysis::RunMeasures updated_baseline(const analysis::RunMeasures& old, analysis::RunMeasures next,
                                       double tolerance);

}  // namespace gpuharness::results
