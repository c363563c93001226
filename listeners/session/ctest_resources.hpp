#pragma once

#include <optional>

#include "common/protocol/memory_need.hpp"
#include "harness/intercept/memory_footprint.hpp"
#include "harness/intercept/process_state.hpp"

/// A test process's part in sharing GPUs under `ctest -j`. The other part is in tool/ctest, and
/// without the variables that it sets, nothing here has any effect.
namespace gpuharness::listeners {

/// Narrows CUDA_VISIBLE_DEVICES to the GPU that CTest has allocated to this test.
void select_gpu_allocated_by_ctest();

/// Measures how much GPU memory the test needs, and stores that for later runs of ctest.
class MemoryNeedMeter {
 public:
  /// It must be called before the program's first CUDA call.
  static std::optional<MemoryNeedMeter> start_if_asked(intercept::ProcessState& process);

  /// It is called after every case, because the process may not live to its end.
  void store_if_changed();

 private:
  MemoryNeedMeter(intercept::MemoryFootprint& footprint, os::Path file, std::string run)
      : footprint_(&footprint), file_(std::move(file)), run_(std::move(run)) {}

  intercept::MemoryFootprint* footprint_;
  os::Path file_;
  std::string run_;
  std::optional<protocol::MemoryNeed> stored_;
};

/// Gives what to store when a process has measured `need` and the file holds `stored`. A test that
/// has several processes needs the most that any of them did. The overhead can be measured only
/// while a test is alone on the GPU, so a run that could not tell keeps the earlier value.
protocol::MemoryNeed combine_needs(protocol::MemoryNeed need, const protocol::MemoryNeed& stored);

}  // namespace gpuharness::listeners
