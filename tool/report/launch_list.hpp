#pragma once

#include <string>

#include "tool/results/result.hpp"

namespace gpuharness::report {

/// Gives an indented line for each of `result.last_launches`, with its shape and its host line.
std::string launch_lines(const results::Result& result, const analysis::KernelLabels& labels);

/// Gives "stats.cu:12" for "/src/stats.cu" and 12.
std::string file_name_and_line(const std::string& file, std::uint32_t line);

}  // namespace gpuharness::report
