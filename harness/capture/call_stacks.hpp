#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

namespace gpuharness::capture {

/// Takes the host stacks of CUDA calls. Finding the library and offset of each return address takes
/// far longer than unwinding, so that is done once for each distinct stack.
class CallStacks {
 public:
  /// The calling thread's stack as os::stack_text gives it, without the frames of CUPTI, the driver
  /// and the harness. It takes several microseconds.
  const std::string& take();

 private:
  std::mutex mutex_;
  std::unordered_map<std::size_t, std::string> text_by_hash_;
};

}  // namespace gpuharness::capture
