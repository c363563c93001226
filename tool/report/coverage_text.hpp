#pragma once

#include <string>

#include "tool/inventory/coverage.hpp"
#include "tool/inventory/kernel_list.hpp"

/// What `gpuharness coverage` and `gpuharness kernels` print and write.
namespace gpuharness::report {

/// The folder, with its last slash, that all files of the coverage have in common.
std::string common_folder(const inventory::Coverage& coverage);

/// A table with a row for each file, and then the warnings.
std::string coverage_table(const inventory::Coverage& coverage);

/// A tracefile, as the manual of lcov's geninfo describes it.
std::string lcov_text(const inventory::Coverage& coverage);

/// Lists `names`, which are kernels of `list`, by template. With `in_full` it gives each kernel's
/// whole name and all of its cases.
std::string kernel_list_text(const inventory::KernelList& list, const os::Strings& names,
                             bool in_full);

}  // namespace gpuharness::report
