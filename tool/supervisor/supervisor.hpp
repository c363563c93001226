#pragma once

#include "tool/support/process.hpp"

/// The supervisor is the parent of a test process. It turns the process's journal into artifacts,
/// gives each case its verdict, and outlives faults, crashes and hangs, so that the run can go on.
namespace gpuharness::supervisor {

/// Runs a test program to its end, in further processes if a case ends one. Returns the exit code
/// of the whole run, or does not return if the run is to end by a signal. With `inject` the program
/// need not be attached, because CUDA is made to load the harness into it.
int supervise(support::Command command, bool inject = false);

}  // namespace gpuharness::supervisor
