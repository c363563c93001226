#pragma once

/// Functions that do nothing, and exist so that the tool's cuda-gdb scripts can set breakpoints on
/// them by name.
#pragma GCC visibility push(default)
extern "C" {

/// The launch that the debugger is to stop in comes next.
void gpuharness_before_launch();

/// That launch has finished. A debugger that gets here has missed the kernel.
void gpuharness_after_launch();

/// Is called if the debugger, on its way to a store, has not stopped the process for a while.
void gpuharness_heartbeat();

/// The case has ended, so a debugger that is attached to the live process must let go.
void gpuharness_case_ended();
}
#pragma GCC visibility pop
