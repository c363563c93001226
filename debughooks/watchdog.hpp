#pragma once

#include "harness/os/channel.hpp"

/// Runs in the test process, and gathers the evidence when the supervisor finds it hung.
namespace gpuharness::debughooks::watchdog {

/// `alarm` must live to the end of the process.
void start(const os::Channel& alarm);

/// Makes the calling thread the one whose stack is taken.
void watch_this_thread();

}  // namespace gpuharness::debughooks::watchdog
