#pragma once

#include "common/os/process.hpp"

namespace gpuharness::cli {

/// Runs a test program, in further processes if a case ends one, and makes its artifacts. Returns
/// the exit code of the whole run, or does not return if that is to end by a signal.
/// With `inject` the program need not be attached.
int supervise(os::Command command, bool inject = false);

}  // namespace gpuharness::cli
