#pragma once

#include "tool/support/process.hpp"

namespace gpuharness::supervisor {

/// Runs a test program, in further processes if a case ends one, and makes its artifacts. Returns
/// the exit code of the whole run, or does not return if that is to end by a signal.
/// With `inject` the program need not be attached.
int supervise(support::Command command, bool inject = false);

}  // namespace gpuharness::supervisor
