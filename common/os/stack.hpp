#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/os/spawn.hpp"

/// Host call stacks. A test process only notes the library and offset of each frame, which is
/// quick. Source lines are looked up later, usually by the tool.
namespace gpuharness::os {

struct Frame {
  std::string object;        ///< The path of the program or shared library.
  std::uint64_t offset = 0;  ///< Where the call instruction is in that object.
  std::string function;      ///< Empty if it is not known.
  std::string file;
  std::uint32_t line = 0;

  void fields(auto& visit) { visit(object, offset, function, file, line); }

  /// A Python frame has its source file for an object, and knows its line from the start.
  bool is_interpreted() const { return line != 0 && file == object; }

  /// Gives "function at file:line", or as much of that as is known.
  std::string describe() const;
};

using Stack = std::vector<Frame>;

/// Finds the object and offset of return addresses in this process. Only exported functions get
/// names.
Stack locate(std::span<void* const> addresses);

/// Gives the form in which journals store a stack: a line for each frame, without source lines.
std::string stack_text(const Stack& stack);
Stack parse_stack(std::string_view text);

/// Gives one line of that text, which is shorter if the frame before it is in the same object.
std::string frame_text(const Frame& frame, bool follows_same_object);

/// Gives the innermost frame of the user's own code, or null. It passes over what
/// library_code.hpp calls library code, the launch stubs that nvcc generates, and the harness.
const Frame* caller_in(const Stack& stack);

/// Adds source lines and inlined frames, where addr2line is installed and there is debug
/// information. It reads the files, so the process may be gone.
Stack with_source_lines(const Stack& stack);

/// Does that for many stacks. It keeps an addr2line running for each object, because starting one
/// and reading the debug information take far longer than any question does.
class SourceLines {
 public:
  std::vector<Stack> added_to(const std::vector<Stack>& stacks);

 private:
  struct Reader {
    std::optional<Coprocess> addr2line;
    std::filesystem::file_time_type object_written;
  };

  Coprocess* addr2line_for(const std::string& object);

  std::map<std::string, Reader> readers_;
};

}  // namespace gpuharness::os
