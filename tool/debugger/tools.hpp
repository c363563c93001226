#pragma once

#include <optional>
#include <string>

#include "common/settings/settings.hpp"

/// Finding NVIDIA's tools. What throws gives std::runtime_error with the cause and a remedy.
namespace gpuharness::debugger {

/// Looks on PATH, then in the toolkit that gpuharness was built with, then in the usual places.
std::optional<os::Path> find_cuda_tool(const std::string& name);

os::Path find_cuda_gdb(const settings::Settings& settings);

/// The part of the driver through which cuda-gdb works. Containers often lack it.
os::Path find_debugger_library();

/// protocol::injection_library, in this installation.
os::Path find_injection_library();

}  // namespace gpuharness::debugger
