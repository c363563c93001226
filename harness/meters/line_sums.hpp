#pragma once

#include <span>
#include <vector>

#include "common/debuginfo/line_map.hpp"
#include "common/journal/counts.hpp"

namespace gpuharness::meters {

struct LineSum {
  journal::Counts counts{};
  /// The line of the kernel through which most of its cost was inlined, or else itself.
  std::uint32_t caller = 0;
};

/// Adds up the counts of a function's instructions. It gives one sum for each of `map.lines()`.
/// `code` is the function's machine code, if that is known, for the compute capability `major`.
std::vector<LineSum> sum_by_line(const debuginfo::LineMap& map,
                                 std::span<const journal::Counts> instructions,
                                 std::string_view code = {}, int major = 0);

}  // namespace gpuharness::meters
