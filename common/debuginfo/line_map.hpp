#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/debuginfo/cubin_line_program.hpp"

namespace gpuharness::debuginfo {

/// Says which source lines each instruction of one function belongs to.
class LineMap {
 public:
  struct Line {
    std::uint32_t file = 0;  ///< A position in files().
    std::uint32_t number = 0;
  };

  /// A run of instructions with the same lines, each of which is a position in lines().
  struct Stretch {
    std::uint64_t offset = 0;
    /// The line of the instructions, and then each call through which they were inlined.
    std::vector<std::uint32_t> lines;
    /// The line that bears their cost: the innermost in the user's code, or else the innermost.
    std::uint32_t owner = 0;
    /// The outermost line in the user's code, or else the owner.
    std::uint32_t caller = 0;
  };

  explicit LineMap(const LineSequence& sequence);

  /// The first file has no name, and the first line stands for instructions that have none.
  const std::vector<std::string>& files() const { return files_; }
  const std::vector<Line>& lines() const { return lines_; }

  const Stretch& at(std::uint64_t offset) const;

  /// The line of the function's declaration.
  std::uint32_t first_line() const { return at(0).lines.back(); }

 private:
  std::vector<std::string> files_{""};
  std::vector<Line> lines_{{}};
  std::vector<Stretch> stretches_{{.lines = {0}}};
};

}  // namespace gpuharness::debuginfo
