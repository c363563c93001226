#pragma once

#include "common/os/text.hpp"
#include "tool/analysis/comparison.hpp"

/// Puts a comparison of two runs into words, for the terminal, Markdown and the report page.
namespace gpuharness::report {

/// Gives a text such as "2 more synchronisations (3 -> 5)".
std::string change_text(const analysis::Change& change);

/// Gives a line such as "Sort.Works: 2 more synchronisations (3 -> 5)" for each change in
/// `direction`. It names the program only if another program has a changed case of the same name.
os::Strings change_lines(const analysis::Comparison& comparison, analysis::Direction direction);

/// Says what was not compared, and why.
os::Strings comparison_notes(const analysis::Comparison& comparison);

/// Gives a text such as "2 of 40 cases regressed".
std::string comparison_verdict(const analysis::Comparison& comparison);

/// The text that `gpuharness diff` prints: the changes and notes under headings, and the verdict.
std::string comparison_text(const analysis::Comparison& comparison);

}  // namespace gpuharness::report
