#pragma once

#include <string>
#include <vector>

#include "tool/analysis/summary.hpp"

/// The tables in the output of `gpuharness show`. Each starts with an empty line, is cut off after
/// `max_rows`, and is left out altogether if it has no rows.
namespace gpuharness::report {

/// Has a column for each kernel metric that asks for one.
std::string kernel_table_lines(const std::vector<analysis::KernelRow>& rows, std::size_t max_rows);

std::string api_table_lines(const std::vector<analysis::ApiRow>& rows, std::size_t max_rows);

}  // namespace gpuharness::report
