#include "tool/results/host_calls.hpp"

#include <algorithm>

#include "common/os/library_code.hpp"

namespace gpuharness::results {

std::string short_place(const os::Frame& frame) {
  return os::Path(frame.file).filename().string() + ":" + std::to_string(frame.line);
}

os::Stack users_frames(os::Stack frames) {
  std::erase_if(frames, [](const os::Frame& frame) {
    return frame.line == 0 || os::is_library_header(frame.file);
  });
  return frames;
}

const HostCalls::Call& HostCalls::in(const std::string& stack) {
  const auto [entry, is_new] = calls_.try_emplace(stack);
  if (!is_new) return entry->second;
  const os::Stack frames = source_lines_.added_to({os::parse_stack(stack)})[0];
  const os::Frame* caller = os::caller_in(frames);
  if (caller == nullptr || caller->line == 0) return entry->second;
  const os::Frame* end = frames.data() + frames.size();
  const os::Frame* in_test = std::find_if(caller, end, [&](const os::Frame& frame) {
    return frame.line != 0 && os::Path(frame.file).filename() == test_file_;
  });
  entry->second = {*caller, " at " + short_place(*caller)};
  if (in_test != caller && in_test != end)
    entry->second.text += " (from " + short_place(*in_test) + ")";
  return entry->second;
}

}  // namespace gpuharness::results
