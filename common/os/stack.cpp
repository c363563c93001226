#include "common/os/stack.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <utility>

#include "common/os/environment.hpp"
#include "common/os/library_code.hpp"

namespace gpuharness::os {
namespace {

/// In the text of a stack, this stands for the object of the frame before.
constexpr std::string_view same_object = "\"";

void read_place(const std::string& place, Frame& frame) {
  const auto colon = place.rfind(':');
  if (colon == std::string::npos) return;
  const auto rest = split(place.substr(colon + 1), " ");  // "12 (discriminator 3)"
  frame.line = rest.empty() ? 0 : to_unsigned(rest[0]).value_or(0);
  if (frame.line != 0) frame.file = place.substr(0, colon);
}

/// Gives the frames at an offset, from the innermost inlined function outwards. addr2line echoes
/// each address before its frames, so the echo of a question about 0 marks their end. The answer to
/// that question is passed over in the next call.
Stack ask_addr2line(Coprocess& addr2line, const std::string& object, std::uint64_t offset) {
  constexpr Seconds limit{10};
  addr2line.send(hexadecimal(offset) + "\n0\n");
  Stack frames;
  bool has_begun = false;
  while (const auto line = addr2line.read_line(limit)) {
    if (line->starts_with("0x")) {
      if (std::exchange(has_begun, true)) break;
    } else if (has_begun) {
      // addr2line leaves very long symbols mangled.
      frames.push_back({object, offset, *line == "??" ? "" : demangle(*line)});
      read_place(addr2line.read_line(limit).value_or(""), frames.back());
    }
  }
  return frames;
}

}  // namespace

std::string frame_text(const Frame& frame, bool follows_same_object) {
  const std::string object =
      follows_same_object ? std::string(same_object) : printable(frame.object);
  return std::to_string(frame.offset) + "\t" + object + "\t" + shorten(frame.function, 300) +
         (frame.is_interpreted() ? "\t" + std::to_string(frame.line) + "\n" : "\n");
}

std::string stack_text(const Stack& stack) {
  std::string text;
  const Frame* previous = nullptr;
  for (const auto& frame : stack) {
    text += frame_text(frame, previous != nullptr && previous->object == frame.object);
    previous = &frame;
  }
  return text;
}

Stack parse_stack(std::string_view text) {
  Stack stack;
  for (const auto& line : split(text, "\n")) {
    const Strings parts = split(line, "\t");
    if (parts.size() < 2) continue;
    const bool repeats = parts[1] == same_object && !stack.empty();
    stack.push_back({repeats ? stack.back().object : parts[1], to_unsigned(parts[0]).value_or(0),
                     parts.size() > 2 ? parts[2] : ""});
    if (parts.size() < 4) continue;
    stack.back().file = stack.back().object;
    stack.back().line = to_unsigned(parts[3]).value_or(0);
  }
  return stack;
}

std::string Frame::describe() const {
  const std::string name = function.empty()
                               ? Path(object).filename().string() + "+" + hexadecimal(offset)
                               : shorten(function, 160);
  return line == 0 ? name : name + " at " + file + ":" + std::to_string(line);
}

Stack locate(std::span<void* const> addresses) {
  Stack stack;
  for (void* address : addresses) {
    const char* call = static_cast<char*>(address) - 1;
    Dl_info info{};
    link_map* object = nullptr;
    if (dladdr1(call, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) continue;
    stack.push_back({*object->l_name != '\0' ? object->l_name : own_executable().string(),
                     reinterpret_cast<std::uint64_t>(call) - object->l_addr,
                     info.dli_sname != nullptr ? demangle_if_short(info.dli_sname) : ""});
  }
  return stack;
}

/// Gives null for an object that has no lines to look up. A supervisor kills all its children after
/// a crash, and a test may build another library under the same path.
Coprocess* SourceLines::addr2line_for(const std::string& object) {
  // The system's and NVIDIA's libraries are large, and their lines are not the user's concern.
  std::error_code error;
  if (is_library_object(object) || !std::filesystem::is_regular_file(object, error)) return nullptr;
  const auto written = std::filesystem::last_write_time(object, error);
  Reader& reader = readers_[object];
  if (!reader.addr2line || reader.addr2line->has_ended() || reader.object_written != written) {
    const auto tool = find_program("addr2line");
    if (!tool) return nullptr;
    reader.addr2line.emplace(Strings{*tool, "-aCfi", "-e", object});
    reader.object_written = written;
  }
  return &*reader.addr2line;
}

std::vector<Stack> SourceLines::added_to(const std::vector<Stack>& stacks) {
  std::map<std::string, std::map<std::uint64_t, Stack>> frames_by_object;
  for (const auto& stack : stacks) {
    for (const auto& frame : stack) {
      if (!frame.is_interpreted()) frames_by_object[frame.object].try_emplace(frame.offset);
    }
  }
  for (auto& [object, frames_by_offset] : frames_by_object) {
    Coprocess* addr2line = addr2line_for(object);
    if (addr2line == nullptr) continue;
    for (auto& [offset, frames] : frames_by_offset)
      frames = ask_addr2line(*addr2line, object, offset);
  }
  std::vector<Stack> detailed;
  for (const auto& stack : stacks) {
    Stack& frames = detailed.emplace_back();
    for (const auto& frame : stack) {
      const Stack& inlined = frames_by_object[frame.object][frame.offset];
      if (inlined.empty() || inlined[0].function.empty()) {
        frames.push_back(frame);
      } else {
        frames.insert(frames.end(), inlined.begin(), inlined.end());
      }
    }
  }
  return detailed;
}

Stack with_source_lines(const Stack& stack) { return SourceLines().added_to({stack})[0]; }

}  // namespace gpuharness::os
