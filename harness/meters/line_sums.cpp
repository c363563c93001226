#include "harness/meters/line_sums.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "common/debuginfo/machine_code.hpp"

namespace gpuharness::meters {

namespace {

using debuginfo::instruction_bytes;

/// The join after a branch often has the last line of that branch, and runs even if the branch does
/// not. So a join shows that a line has run only where the line has no other code.
std::vector<bool> lines_with_more_than_joins(const debuginfo::LineMap& map, std::string_view code) {
  std::vector<bool> found(map.lines().size());
  for (std::size_t index = 0; index < code.size() / instruction_bytes; ++index) {
    if (debuginfo::is_part_of_join(code, index)) continue;
    for (const std::uint32_t line : map.at(index * instruction_bytes).lines) found[line] = true;
  }
  return found;
}

}  // namespace

std::vector<LineSum> sum_by_line(const debuginfo::LineMap& map,
                                 std::span<const journal::Counts> instructions,
                                 std::string_view code, int major) {
  std::vector<LineSum> sums(map.lines().size());
  const std::vector<bool> has_other_code = lines_with_more_than_joins(map, code);
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> by_owner_and_caller;
  for (std::size_t index = 0; index < instructions.size(); ++index) {
    journal::Counts own = instructions[index];
    if (own.instructions == 0) continue;
    const auto& stretch = map.at(index * instruction_bytes);
    const std::uint64_t hits = std::exchange(own.hits, 0);
    const std::string_view instruction = debuginfo::instruction_at(code, index);
    if (hits > 0 && debuginfo::may_spin(instruction, major)) own.waits = own.instructions;
    const bool is_join = debuginfo::is_part_of_join(code, index);
    for (const std::uint32_t line : stretch.lines) {
      journal::Counts& sum = sums[line].counts;
      if (!is_join || !has_other_code[line]) sum.hits = std::max(sum.hits, hits);
      sum.with_inlined += own.instructions;
    }
    sums[stretch.owner].counts += own;
    by_owner_and_caller[{stretch.owner, stretch.caller}] +=
        own.instructions + own.sectors + own.wavefronts;
  }
  std::vector<std::uint64_t> most(sums.size());
  for (const auto& [lines, count] : by_owner_and_caller) {
    if (count <= most[lines.first]) continue;
    most[lines.first] = count;
    sums[lines.first].caller = lines.second;
  }
  return sums;
}

}  // namespace gpuharness::meters
