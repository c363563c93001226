// The little that portable_cases.cpp needs of a GPU, real or stand-in.
#pragma once

namespace device {

/// Launches mark_kernel(value) and does not wait.
void mark(int value);

/// Launches slow_kernel, which is still running when this returns.
void slow();

void slow_on(int ordinal);

/// Asks for a launch that the driver refuses.
void launch_too_large();

/// Launches a kernel that spins for several seconds.
void spin();

/// Launches fault_kernel, which reads from an illegal address.
void fault();

/// Holds that share of the device's memory while `meanwhile` runs. Returns whether it got it.
bool hold(int percent, void (*meanwhile)());

/// Returns whether all went well.
bool wait();

}  // namespace device
