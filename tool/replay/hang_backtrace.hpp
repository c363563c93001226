#pragma once

#include <string>

#include "common/protocol/passes.hpp"
#include "tool/results/result.hpp"

/// Finds the line at which a kernel hangs. This pass replays the case under cuda-gdb, interrupts
/// the kernel and reads its backtrace. `gpuharness debug` gets into a hung kernel in the same way.
namespace gpuharness::replay {

/// Says when to interrupt a replay of the case `hung`, so that the kernel that hangs is running.
protocol::pass::InterruptKernel interrupt_for_hang(const results::Result& hung);

/// What the user is told about a stop at that interrupt.
std::string describe_hung_kernel(const results::Result& hung);

}  // namespace gpuharness::replay
