#pragma once

#include "common/os/file.hpp"
#include "tool/analysis/comparison.hpp"
#include "tool/results/compact_measures.hpp"

/// A baseline is the measures of a run in a JSON file, which a project checks in and may edit by
/// hand. docs/diff.md describes it.
namespace gpuharness::results {

constexpr int baseline_format = 1;

struct Baseline {
  CompactMeasures cases;
  analysis::Allowances allowances;
};

/// Throws std::runtime_error, which names the file and the entry that is wrong.
Baseline read_baseline(const os::Path& file);

/// The text is sorted and has one line for each total or kernel, so that a change in a figure is a
/// one-line change in version control. Throws std::runtime_error, and leaves the file as it was, if
/// it cannot be written or would be too large to be read again.
void write_baseline(const os::Path& file, const Baseline& baseline);

/// Gives the baseline for the cases of `next`. A case that `next` could not measure keeps its `old`
/// entry. So does a time or a kernel's work that has not clearly changed, and a range that still
/// holds, so that noise does not change the file with every update.
analysis::RunMeasures updated_baseline(const analysis::RunMeasures& old, analysis::RunMeasures next,
                                       double tolerance);

}  // namespace gpuharness::results
