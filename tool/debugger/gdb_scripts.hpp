#pragma once

#include <cstdint>
#include <string>

#include "common/os/file.hpp"

/// Commands for cuda-gdb, in gdb's own language because some builds have no Python. No user text
/// enters them: the only things filled in are a number and the path of an os::ScratchDir.
///
/// They run as separate files, since an error abandons the rest of a file and the proof of a stop
/// is that a command does not fail. They report by creating the files named here.
namespace gpuharness::debugger::gdb_scripts {

constexpr const char* reached_file = "reached";  ///< The process was at the launch.
constexpr const char* stopped_file = "stopped";  ///< The focus was in a kernel.
constexpr const char* banner_file = "banner";    ///< Shown at the stop; the caller writes it.

std::string preamble();

/// For a process that is attached and holds its launch.
std::string release_attached(const os::Path& scratch, std::uint64_t ready_address);

/// For a replay, which is started.
std::string run_to_launch(const os::Path& scratch);

/// For a replay that interrupts itself some time after the launch.
std::string run_to_interrupt(const os::Path& scratch);

std::string prove_stop();

/// Leaves the debugger at the stop, or ends it if there is none.
std::string conclude(const os::Path& scratch, bool attached);

}  // namespace gpuharness::debugger::gdb_scripts
