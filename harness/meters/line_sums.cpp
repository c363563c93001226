#include "harness/meters/line_sums.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "common/debuginfo/machine_code.hpp"

namespace gpuharness::meters {

std::vector<LineSum> sum_by_line(const debuginfo::LineMap& map,
                                 std::span<const journal::Counts> instructions) {
  std::vector<LineSum> sums(map.lines().size());
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> by_owner_and_caller;
  for (std::size_t index = 0; index < instructions.size(); ++index) {
    journal::Counts own = instructions[index];
    if (own.instructions == 0) continue;
    const auto& stretch = map.at(index * debuginfo::instruction_bytes);
    const std::uint64_t hits = std::exchange(own.hits, 0);
    for (const std::uint32_t line : stretch.lines) {
      journal::Counts& sum = sums[line].counts;
      sum.hits = std::max(sum.hits, hits);
      sum.with_inlined += own.instructions;
    }
    sums[stretch.owner].counts += own;
    by_owner_and_caller[{stretch.owner, stretch.caller}] += own.instructions;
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
