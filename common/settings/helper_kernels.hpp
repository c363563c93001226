#pragma once

#include <string>
#include <string_view>

#include "common/os/text.hpp"

namespace gpuharness::settings {

constexpr const char* helper_kernels_variable = "GPUHARNESS_HELPER_KERNELS";

/// Splits a list of patterns at each comma or semicolon that is outside brackets, so that
/// "fill<int, 4>, clear" has two.
os::Strings split_kernel_patterns(std::string_view list);

/// Whether one of `patterns`, in which only * and ? are special, matches the whole of a kernel's
/// demangled name, or that name less any of its return type, namespaces, template arguments and
/// parameters. Spaces do not matter.
bool matches_kernel_pattern(const os::Strings& patterns, const std::string& demangled);

}  // namespace gpuharness::settings
