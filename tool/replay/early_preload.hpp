#pragma once

#include "tool/support/process.hpp"

/// Starts programs with libgpuharness_preload.so. The folder `scratch` must outlive the command's
/// processes. If the installation lacks that library, a program says what it misses itself.
namespace gpuharness::replay {

/// Does so if the command's environment says that the program starts CUDA before its adapter runs,
/// or has no adapter of its own.
void preload_if_needed(support::Command& command, const os::Path& scratch);

/// Does so in any case.
void preload_early_start(support::Command& command, const os::Path& scratch);

/// Gives a path of the library that LD_PRELOAD can hold, or an empty text if there is no library.
std::string link_to_preload(const os::Path& scratch);

}  // namespace gpuharness::replay
