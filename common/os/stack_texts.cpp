#include "common/os/stack_texts.hpp"

#include "common/os/file.hpp"
#include "common/os/library_code.hpp"

namespace gpuharness::os {

StackTexts::Line StackTexts::line_at(void* address) {
  const Stack frames = locate({&address, 1});
  if (frames.empty()) return {};
  const Frame& frame = frames[0];
  const std::string file = Path(frame.object).filename();
  if (file.starts_with("libcupti") || file.starts_with("libcuda.") || is_in_harness(frame))
    return {};
  return {frame.object, frame_text(frame, false), frame_text(frame, true)};
}

std::string StackTexts::of(std::span<void* const> addresses) {
  std::string text;
  std::string_view previous_object;
  std::unique_lock lock(mutex_);
  for (void* address : addresses) {
    auto found = lines_.find(address);
    if (found == lines_.end()) {
      // This takes the loader's lock, which a thread that runs a library's initialiser holds.
      lock.unlock();
      Line line = line_at(address);
      lock.lock();
      found = lines_.try_emplace(address, std::move(line)).first;
    }
    const Line& line = found->second;
    if (line.object.empty()) continue;
    text += line.object == previous_object ? line.after_same_object : line.with_object;
    previous_object = line.object;
  }
  return text;
}

}  // namespace gpuharness::os
