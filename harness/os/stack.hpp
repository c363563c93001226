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

/// Adds source lines and inlined frames, where addr2line is installed and there is debug
/// information. It reads the files, so the process may be gone.
Stack with_source_lines(const Stack& stack);

}  // namespace gpuharness::os
