#pragma once

#include <string>
#include <vector>

#include "tool/analysis/kernel_names.hpp"
#include "tool/analysis/summary.hpp"

/// The tables in the output of `gpuharness show`. Each starts with an empty line, is cut off after
/// `max_rows`, and is left out altogether if it has no rows.
namespace gpuharness::report {

/// Has a column for each kernel metric that asks for one.
std::string kernel_table_lines(const std::vector<analysis::KernelRow>& rows,
                               const analysis::KernelLabels& labels, std::size_t max_rows);

/// Gives each kernel's id, and its whole name however long that is.
std::string kernel_name_lines(const std::vector<analysis::KernelRow>& rows);

std::string api_table_lines(const std::vector<analysis::ApiRow>& rows, std::size_t max_rows);

}  // namespace gpuharness::report
