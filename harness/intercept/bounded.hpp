#pragma once

#include <functional>

#include "common/os/clock.hpp"

namespace gpuharness::capture {

/// Runs `job` on a helper thread and waits for at most `limit`. No driver or CUPTI call has a time
/// limit of its own, and on the helper none disturbs the test thread's context or last error.
/// A job that is late goes on running, so it must own whatever it uses.
/// `give_up` is asked ten times a second, and may end the wait early.
bool run_bounded(std::function<void()> job, os::Seconds limit,
                 const std::function<bool()>& give_up = {});

}  // namespace gpuharness::capture
