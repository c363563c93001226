#pragma once

#include <atomic>
#include <cstdint>

#include "common/journal/writer.hpp"
#include "harness/intercept/call_stacks.hpp"

namespace gpuharness::debughooks {

/// Records the stacks of a replay's allocations. They tell one allocating call from another, and
/// the program's calls from those of NVIDIA's libraries.
class AllocationStacks {
 public:
  explicit AllocationStacks(journal::Writer& journal) : journal_(journal) {}

  /// Records the calling thread's stack, and returns the correlation id that leads to it.
  std::uint32_t record() {
    const std::uint32_t correlation = ++last_correlation_;
    journal_.append(journal::CallNote{journal_.intern(stacks_.take()), correlation,
                                      journal::CallDetail::stack});
    return correlation;
  }

 private:
  journal::Writer& journal_;
  intercept::CallStacks stacks_;
  std::atomic<std::uint32_t> last_correlation_{0};
};

}  // namespace gpuharness::debughooks
