#include "harness/capture/call_stacks.hpp"

#include <execinfo.h>

#include <array>

#include "common/os/file.hpp"
#include "common/os/stack.hpp"

namespace gpuharness::capture {

const std::string& CallStacks::take() {
  std::array<void*, 32> room{};
  const std::span addresses(room.data(), backtrace(room.data(), room.size()));
  const auto hash = std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(addresses.data()), addresses.size_bytes()});
  {
    const std::lock_guard lock(mutex_);
    const auto found = text_by_hash_.find(hash);
    if (found != text_by_hash_.end()) return found->second;
  }
  os::Stack stack = os::locate(addresses);
  std::erase_if(stack, [](const os::Frame& frame) {
    const std::string file = os::Path(frame.object).filename();
    return file.starts_with("libcupti") || file.starts_with("libcuda.") ||
           file.starts_with("libgpuharness");
  });
  const std::lock_guard lock(mutex_);
  return text_by_hash_.try_emplace(hash, os::stack_text(stack)).first->second;
}

}  // namespace gpuharness::capture
