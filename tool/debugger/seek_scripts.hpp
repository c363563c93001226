#pragma once

#include <vector>

#include "common/os/clock.hpp"
#include "common/os/file.hpp"
#include "tool/debugger/destination.hpp"

/// The scripts that take cuda-gdb from the entry of a launch's first kernel to a Destination.
///
/// As in gdb_scripts.hpp, each is a file of its own, so that an error ends only one step. A script
/// that finds the focus on the host fails on purpose, because the launch has then ended. Names of
/// kernels and files are compared through files of fixed strings for grep. The only one that enters
/// a command is a file's base name, and only if all its characters are harmless.
namespace gpuharness::debugger::seek_scripts {

/// Gives the scripts in the order in which they must run, and writes the other files that they need
/// into `scratch`. They search for the thread for about `time_limit`, and print nothing.
os::Strings prepare(const Destination& destination, os::Seconds time_limit,
                    const os::Path& scratch);

/// Says how near those scripts have come, from what cuda-gdb shows at the stop.
std::string report(const Destination& destination, os::Seconds time_limit);

}  // namespace gpuharness::debugger::seek_scripts
