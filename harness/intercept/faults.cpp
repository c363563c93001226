#include "harness/intercept/faults.hpp"

#include <atomic>

#include "common/journal/writer.hpp"
#include "common/os/clock.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::capture::faults {
namespace {
std::atomic<bool> faulted{false};
}

bool is_fault(int result) {
  constexpr int tensor_memory_leak = 721;  // Not in CUDA 12.0's header.
  return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
         result == CUDA_ERROR_ASSERT || result == tensor_memory_leak ||
         (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

bool note(int result, std::uint64_t launch) {
  if (!is_fault(result)) return false;
  if (faulted.exchange(true)) return true;
  const OwnCalls own;
  const auto name = journal::intern(Driver::get()->error_name(static_cast<CUresult>(result)));
  journal::append(journal::Fault{os::now_ns(), name, launch});
  return true;
}

bool seen() { return faulted; }

}  // namespace gpuharness::capture::faults
