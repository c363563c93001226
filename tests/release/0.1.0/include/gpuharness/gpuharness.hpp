#pragma once

namespace gpuharness {
inline namespace v1 {

/// Arms the debug hook as a failed assertion would, without failing the case: under
/// GPUHARNESS_DEBUG the case's next kernel launch, on any thread, stops in the debugger.
/// A case stops once. Without GPUHARNESS_DEBUG it does nothing, so the call can stay in the code.
__attribute__((visibility("default"))) void break_at_next_launch() noexcept;

}  // namespace v1
}  // namespace gpuharness
