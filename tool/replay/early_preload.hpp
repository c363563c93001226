#pragma once

#include "tool/support/process.hpp"

namespace gpuharness::replay {

/// If the command's environment says that the program starts CUDA before its adapter runs, has the
/// program start with the library that hooks in earlier. The folder `scratch` must outlive the
/// command's processes. If the installation lacks that library, the program says so itself.
void preload_if_started_early(support::Command& command, const os::Path& scratch);

/// Does so in any case.
void preload_early_start(support::Command& command, const os::Path& scratch);

/// AddressSanitizer ends a program at once if another library is loaded before its own. That is so
/// under NVIDIA's tools, and where the harness is preloaded.
void let_asan_accept_preloading(support::Command& command);

}  // namespace gpuharness::replay
