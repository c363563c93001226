#include "common/os/stack_texts.hpp"

#include "common/os/file.hpp"
#include "common/os/library_code.hpp"

namespace gpuharness::os {

Stack StackTexts::frames_at(void* address) {
  {
    const std::lock_guard lock(mutex_);
    const auto found = frames_.find(address);
    if (found != frames_.end()) return found->second;
  }
  // This takes the loader's lock, which a thread that runs a library's initialiser already holds.
  Stack frames = locate({&address, 1});
  std::erase_if(frames, [](const Frame& frame) {
    const std::string file = Path(frame.object).filename();
    return file.starts_with("libcupti") || file.starts_with("libcuda.") || is_in_harness(frame);
  });
  const std::lock_guard lock(mutex_);
  return frames_.try_emplace(address, std::move(frames)).first->second;
}

std::string StackTexts::of(std::span<void* const> addresses) {
  Stack stack;
  for (void* address : addresses) {
    for (Frame& frame : frames_at(address)) stack.push_back(std::move(frame));
  }
  return stack_text(stack);
}

}  // namespace gpuharness::os
