#pragma once

#include <cstdint>
#include <string>

#include "common/os/file.hpp"
#include "tool/support/path_map.hpp"

/// The scripts that bring cuda-gdb to a stop inside a kernel. They are in gdb's own language,
/// because some builds of cuda-gdb have no Python. No user text enters them: all that is filled in
/// is a number and the path of an os::ScratchDir.
///
/// A session runs four: preamble(), one that approaches the kernel, check_kernel_focus() and
/// present_stop(). Each is a file of its own, because an error abandons the rest of a file, and the
/// check works by letting a command fail. They report back by creating files in `scratch`.
namespace gpuharness::debugger::gdb_scripts {

constexpr const char* reached_file = "reached";  ///< It exists if the process got to the launch.
/// It exists if the focus was in a kernel before the scripts of seek_scripts.hpp ran.
constexpr const char* entered_file = "entered";
constexpr const char* stopped_file = "stopped";    ///< It exists if the focus was in a kernel.
constexpr const char* finished_file = "finished";  ///< It exists if the user's script ran through.
constexpr const char* banner_file = "banner";  ///< The caller writes it, to be shown at the stop.
constexpr const char* arguments_file = "arguments";  ///< It is shown too, if it exists.

/// Sets gdb's options, before it loads or attaches to the program.
std::string preamble();

/// These commands alone hold text from a result, in quotes. They leave out a folder whose name has
/// a control character, which a command cannot hold.
std::string substitute_paths(const support::PathMap& moved);

/// Approaches the kernel in a live process, which holds its launch until the int at `ready_address`
/// is set.
std::string continue_attached(const os::Path& scratch, std::uint64_t ready_address);

/// Starts a replay, and approaches the kernel of the launch that it holds.
std::string run_to_launch(const os::Path& scratch);

/// Starts a replay that interrupts itself some time after a launch, and runs to that interrupt.
std::string run_to_interrupt(const os::Path& scratch);

/// Finds out whether the approach has ended inside a kernel.
std::string check_kernel_focus();

/// Tells the user where the debugger has stopped, or quits if it is not inside a kernel. `report`
/// holds commands that add to the banner.
std::string present_stop(const os::Path& scratch, bool attached, const std::string& report);

/// Runs the user's commands in an unattended session. `script` is a copy of them in `scratch`.
std::string run_user_script(const os::Path& scratch, const os::Path& script);

}  // namespace gpuharness::debugger::gdb_scripts
