#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "common/protocol/memory_need.hpp"
#include "harness/intercept/memory_footprint.hpp"
#include "harness/intercept/process_state.hpp"

/// A test process's part in sharing GPUs under `ctest -j`. The other part is in tool/ctest, and
/// without the variables that it sets, nothing here has any effect.
namespace gpuharness::listeners {

/// Narrows CUDA_VISIBLE_DEVICES to the GPU that CTest has allocated to this test.
void select_gpu_allocated_by_ctest();

/// Measures how much GPU memory the test needs, and stores that for later runs of ctest. It also
/// tells the test's gate when memory is refused, and what becomes of each case.
class MemoryNeedMeter {
 public:
  /// It must be called before the program's first CUDA call.
  static std::optional<MemoryNeedMeter> start_if_asked(intercept::ProcessState& process);

  void begin_case(const std::string& name);
  /// A skipped case has `passed`.
  void end_case(bool passed);

  /// It is called after every case, because the process may not live to its end.
  void store_if_changed();

 private:
  MemoryNeedMeter() = default;

  intercept::MemoryFootprint* footprint_ = nullptr;
  std::string refusal_log_;  ///< It is empty if the test has no gate.
  /// One record is enough for a case, which may probe for free memory in a loop.
  std::shared_ptr<std::atomic<bool>> refusal_logged_ = std::make_shared<std::atomic<bool>>();
  os::Path file_;  ///< It is empty if the need is not to be stored.
  std::string run_;
  bool started_late_ = false;  ///< The CUDA runtime had copied the entry points already.
  std::optional<protocol::MemoryNeed> stored_;
};

/// Gives what to store when a process has measured `need` and the file holds `stored`. A test that
/// has several processes needs the most that any of them did. The overhead can be measured only
/// while a test is alone on the GPU, so a run that could not tell keeps the earlier value.
protocol::MemoryNeed combine_needs(protocol::MemoryNeed need, const protocol::MemoryNeed& stored);

}  // namespace gpuharness::listeners
