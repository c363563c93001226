#pragma once

#include "common/os/text.hpp"
#include "tool/analysis/comparison.hpp"

namespace gpuharness::report {

/// "2 more synchronisations (3 -> 5)".
std::string change_text(const analysis::Change& change);

/// A line for each change, regressions first, as "sort: 2 more synchronisations (3 -> 5)".
/// A case's program is named only if another program has a changed case of that name.
os::Strings change_lines(const analysis::Comparison& comparison, analysis::Direction direction);

/// What was not compared, and why.
os::Strings comparison_notes(const analysis::Comparison& comparison);

/// "2 of 40 cases regressed".
std::string comparison_verdict(const analysis::Comparison& comparison);

/// All of those under headings: what `gpuharness diff` prints.
std::string comparison_text(const analysis::Comparison& comparison);

}  // namespace gpuharness::report
