#pragma once

#include "harness/os/process.hpp"

namespace gpuharness::cli {

/// Runs a test program, makes its artifacts, and ends as it did: with its exit code, or by its
/// signal, in which case this does not return.
int supervise(const os::Command& command);

}  // namespace gpuharness::cli
