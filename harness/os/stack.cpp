#include "harness/os/stack.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <charconv>
#include <map>

#include "harness/os/process.hpp"

namespace gpuharness::os {
namespace {

std::string hex(std::uint64_t value) {
  std::array<char, 20> digits{};
  std::to_chars(digits.begin(), digits.end() - 1, value, 16);
  return std::string("0x") + digits.data();
}

void read_place(const std::string& place, Frame& frame) {
  const auto colon = place.rfind(':');
  if (colon == std::string::npos) return;
  const auto rest = split(place.substr(colon + 1), " ");  // "12 (discriminator 3)"
  frame.line = rest.empty() ? 0 : to_unsigned(rest[0]).value_or(0);
  if (frame.line != 0) frame.file = place.substr(0, colon);
}

/// For each offset, its frames from the innermost inlined one outwards.
std::map<std::uint64_t, Stack> ask_addr2line(const Path& tool, const std::string& object,
                                             const Stack& stack) {
  Command command{tool, {tool, "-aCfi", "-e", object}};
  for (const auto& frame : stack) {
    if (frame.object == object) command.argv.push_back(hex(frame.offset));
  }
  const ScratchDir scratch;
  run_logged(command, scratch.path() / "out", Seconds(10));
  const Strings lines = split(read_tail(scratch.path() / "out", 16 << 20), "\n");
  std::map<std::uint64_t, Stack> found;
  std::uint64_t offset = 0;
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    const std::string& line = lines[i];
    if (line.starts_with("0x")) {
      std::from_chars(line.data() + 2, line.data() + line.size(), offset, 16);
    } else if (offset != 0 && line.find("addr2line: ") == std::string::npos) {
      Frame& frame = found[offset].emplace_back(Frame{object, offset, line == "??" ? "" : line});
      read_place(lines[++i], frame);
    }
  }
  return found;
}

}  // namespace

std::string Frame::describe() const {
  const std::string name = function.empty() ? Path(object).filename().string() + "+" + hex(offset)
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
                     info.dli_sname != nullptr ? demangle(info.dli_sname) : ""});
  }
  return stack;
}

Stack with_source_lines(const Stack& stack) {
  const auto tool = find_program("addr2line");
  if (!tool) return stack;
  std::map<std::string, std::map<std::uint64_t, Stack>> answers;
  Stack detailed;
  for (const auto& frame : stack) {
    // System libraries are large, and their lines are not the user's concern.
    if (!frame.in_system_library() && !answers.contains(frame.object)) {
      answers[frame.object] = ask_addr2line(*tool, frame.object, stack);
    }
    const Stack& inlined = answers[frame.object][frame.offset];
    if (inlined.empty() || inlined[0].function.empty()) {
      detailed.push_back(frame);
    } else {
      detailed.insert(detailed.end(), inlined.begin(), inlined.end());
    }
  }
  return detailed;
}

}  // namespace gpuharness::os
