#pragma once

#include <mutex>
#include <span>
#include <string>
#include <unordered_map>

#include "common/os/stack.hpp"

namespace gpuharness::os {

/// Turns the return addresses of CUDA calls into text, on any thread. Finding the library and
/// offset of an address takes far longer than unwinding, so that is done once for each address.
class StackTexts {
 public:
  /// Gives the stack as stack_text() does, without the frames of CUPTI, the driver and the harness.
  std::string of(std::span<void* const> addresses);

 private:
  /// A frame as text. All three are empty for a frame that is left out.
  struct Line {
    std::string object;
    std::string with_object;
    std::string after_same_object;
  };

  static Line line_at(void* address);

  std::mutex mutex_;
  std::unordered_map<void*, Line> lines_;
};

}  // namespace gpuharness::os
