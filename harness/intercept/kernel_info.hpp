#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/intercept/calls.hpp"

/// What the driver can tell about a kernel that is being launched. The CUDA runtime passes a
/// CUkernel where other callers pass a CUfunction, and each of the driver's queries accepts only
/// one of the two, so these functions try both.
namespace gpuharness::intercept {

/// The mangled name, or null if it is not known.
const char* kernel_symbol(const LaunchCall& launch);

/// The demangled name, or a placeholder for a graph or a kernel without a name.
std::string kernel_name(const LaunchCall& launch);

/// The sizes of the first `most` parameters. There are none if the driver is too old to give them.
/// If the kernel has fewer, one driver call fails, which cuda-gdb prints.
std::vector<std::size_t> parameter_sizes(const LaunchCall& launch, std::size_t most = SIZE_MAX);

/// The bytes of each argument, by parameter_sizes().
std::vector<std::string_view> kernel_arguments(CUfunction function, void** arguments);

/// Gives 0 if the attribute is not known.
int kernel_attribute(CUfunction function, CUfunction_attribute attribute);

/// The names of the harness's own kernels begin with this. They are left out of traces.
constexpr std::string_view own_kernel_prefix = "gpuharness_own_";

}  // namespace gpuharness::intercept
