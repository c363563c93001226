#pragma once

#include <optional>
#include <string>

#include "common/settings/settings.hpp"
#include "tool/support/process.hpp"

/// Finds the programs and libraries that debugging and replays need. The functions that return a
/// plain path throw std::runtime_error, with the cause and a remedy, if there is none.
namespace gpuharness::debugger {

/// Looks on PATH, then in the toolkit that gpuharness was built with, and then in CUDA_HOME or
/// /usr/local/cuda.
std::optional<os::Path> find_cuda_tool(const std::string& name);

/// The debugger that GPUHARNESS_CUDA_GDB names, or else the toolkit's.
os::Path find_cuda_gdb(const settings::Settings& settings);

/// Gives the command that starts `gdb` with these arguments, in the working folder and the
/// environment of `command`, which the debugged program inherits.
support::Command gdb_command(const os::Path& gdb, const os::Strings& arguments,
                             support::Command command);

/// The arguments that make gdb debug `command`. They must come last.
os::Strings gdb_target_arguments(const support::Command& command);

/// The part of the CUDA driver through which cuda-gdb works. Containers often lack it.
os::Path find_debugger_library();

/// This installation's copy of the library that is loaded into programs that are not attached.
os::Path find_injection_library();

}  // namespace gpuharness::debugger
