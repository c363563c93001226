#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace gpuharness::os {

struct Frame {
  std::string object;
  std::uint64_t offset = 0;  ///< Of the call, as addr2line wants it.
  std::string function;      ///< Empty if not known.
  std::string file;
  std::uint32_t line = 0;

  void fields(auto& visit) { visit(object, offset, function, file, line); }

  bool in_system_library() const {
    return object.starts_with("/lib") || object.starts_with("/usr/");
  }

  /// "function at file:line", with what there is of it.
  std::string describe() const;
};

using Stack = std::vector<Frame>;

/// Places return addresses of this process in their objects, and names the exported functions.
Stack locate(std::span<void* const> addresses);

/// A line for each frame, without source places: the form in which journals store a stack.
std::string stack_text(const Stack& stack);
Stack parse_stack(std::string_view text);

/// The innermost frame that is the user's: not the system's, CUDA's, nvcc's launch stub or ours.
/// Null if there is none.
const Frame* caller_in(const Stack& stack);

/// Adds source lines and inlined frames, where addr2line is installed and there is debug
/// information. It reads the files, so the process may be gone.
Stack with_source_lines(const Stack& stack);

/// The same for many stacks, at the cost of one.
std::vector<Stack> with_source_lines(const std::vector<Stack>& stacks);

}  // namespace gpuharness::os
