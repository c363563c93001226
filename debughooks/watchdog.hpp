#pragma once

#include "common/os/channel.hpp"

/// Runs in the test process, and gathers the evidence when the supervisor finds it hung.
namespace gpuharness::debughooks::watchdog {

/// `alarm` must live to the end of the process.
void start(const os::Channel& alarm);

/// Chooses the thread whose stack is taken.
void watch_thread(pid_t thread);

}  // namespace gpuharness::debughooks::watchdog
