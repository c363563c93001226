#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "common/os/stack_texts.hpp"

namespace gpuharness::intercept {

/// Takes the host stacks of CUDA calls, and makes the text of each distinct stack once.
class CallStacks {
 public:
  /// The calling thread's stack as os::stack_text gives it, without the frames of CUPTI, the driver
  /// and the harness. It takes several microseconds.
  const std::string& take();

 private:
  os::StackTexts texts_;
  std::mutex mutex_;
  std::unordered_map<std::size_t, std::string> text_by_hash_;
};

}  // namespace gpuharness::intercept
