#include "harness/intercept/faults.hpp"

#include "common/os/clock.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::intercept {

bool is_fault(int result) {
  switch (result) {
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case 226:  // CUDA_ERROR_CONTAINED, which CUDA 12.0's header does not have.
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case 721:  // CUDA_ERROR_TENSOR_MEMORY_LEAK, likewise.
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_EXTERNAL_DEVICE:
      return true;
    default:
      return result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED;
  }
}

void Faults::note_work_left_running() {
  journal::ScopeId none = 0;
  if (left_running_in_.compare_exchange_strong(none, journal_.scope()))
    journal_.append(journal::WorkLeftRunning{os::now_ns()});
}

bool Faults::check(int result, std::uint64_t guilty_launch) {
  if (!is_fault(result)) return false;
  if (seen_.exchange(true)) return true;
  const InternalCalls internal;
  const auto name = journal_.intern(Driver::installed().error_name(static_cast<CUresult>(result)));
  journal_.append(journal::Fault{os::now_ns(), name, guilty_launch, left_running_in_});
  return true;
}

}  // namespace gpuharness::intercept
