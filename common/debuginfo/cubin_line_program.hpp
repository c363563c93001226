#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// Decodes the DWARF line programs in a cubin's `.debug_line` section. The section has one unit for
/// each object file that was linked in, and a unit has one sequence of rows for each function.
namespace gpuharness::debuginfo {

/// Gives the source line of the instructions from `address` up to the next row's.
struct LineRow {
  std::uint64_t address = 0;
  std::uint64_t file = 1;  ///< Counts the sequence's `files` from 1.
  std::uint32_t line = 1;
  /// For inlined code, the earlier row that gives the line of the call. It counts the sequence's
  /// rows from 1, and is 0 if the code is not inlined. This is NVIDIA's extension to DWARF.
  std::uint64_t caller = 0;
};

struct LineSequence {
  std::vector<std::string> files;
  std::vector<LineRow> rows;  ///< By rising address. Of rows with one address, the last applies.
  std::uint64_t end = 0;      ///< The address after the last instruction.
};

/// Decodes the sequence whose first address is stored at `address_field` in `debug_line`, which is
/// where a relocation points. `base` is what that relocation adds. A damaged sequence has no rows.
LineSequence read_line_sequence(std::string_view debug_line, std::uint64_t address_field,
                                std::uint64_t base);

}  // namespace gpuharness::debuginfo
