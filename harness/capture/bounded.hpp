#pragma once

#include <functional>

#include "harness/os/clock.hpp"

namespace gpuharness::capture {

/// Runs `job` on a helper thread and waits for at most `limit`. No driver or CUPTI call has a time
/// limit of its own, and on the helper none disturbs the test thread's context or last error.
/// A job that is late goes on running, so it must own whatever it uses.
bool run_bounded(std::function<void()> job, os::Seconds limit);

/// Starts a thread that takes none of the program's signals and is never joined.
void start_helper_thread(std::function<void()> body);

}  // namespace gpuharness::capture
