#include "harness/intercept/faults.hpp"

#include "common/os/clock.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::intercept {

bool is_fault(int result) {
  constexpr int tensor_memory_leak = 721;  // CUDA 12.0's header does not have this code.
  return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
         result == CUDA_ERROR_ASSERT || result == tensor_memory_leak ||
         (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

bool Faults::check(int result, std::uint64_t guilty_launch) {
  if (!is_fault(result)) return false;
  if (seen_.exchange(true)) return true;
  const InternalCalls internal;
  const auto name = journal_.intern(Driver::installed().error_name(static_cast<CUresult>(result)));
  journal_.append(journal::Fault{os::now_ns(), name, guilty_launch});
  return true;
}

}  // namespace gpuharness::intercept
