#pragma once

#include <optional>

#include "tool/analysis/line_profile.hpp"
#include "tool/results/store.hpp"

/// lines.json, which holds an attempt's line counts beside its result. docs/slow-kernels.md
/// describes it.
namespace gpuharness::results {

constexpr int lines_format = 1;
constexpr const char* lines_file_name = "lines.json";

/// Adds the texts of the user's lines to `profile`, and writes it. Throws std::runtime_error.
void save_lines(Attempt& attempt, analysis::LineProfile& profile);

bool has_lines(const Result& result);

/// Gives nothing for an attempt without line counts. Throws std::runtime_error, which names the
/// file.
std::optional<analysis::LineProfile> read_lines(const Attempt& attempt);

}  // namespace gpuharness::results
