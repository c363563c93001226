#include "debughooks/snapshots/watch_plan.hpp"

#include <algorithm>
#include <map>

#include "common/protocol/non_finite_write.hpp"

namespace gpuharness::debughooks {
namespace {

bool continues_buffer(const LaunchBuffer& earlier, const LaunchBuffer& later,
                      const Blocks& blocks) {
  return earlier.element != nullptr && earlier.element == later.element &&
         earlier.element->bytes != 0 && earlier.bytes % earlier.element->bytes == 0 &&
         earlier.address + earlier.bytes == later.address && !blocks.contains(later.address);
}

/// The largest size to which ranges can be cut so that they fit into `byte_limit` together.
std::uint64_t largest_share(const std::vector<WatchedRange>& ranges, std::uint64_t byte_limit) {
  std::vector<std::uint64_t> sizes;
  sizes.reserve(ranges.size());
  for (const WatchedRange& range : ranges) sizes.push_back(range.bytes);
  std::sort(sizes.begin(), sizes.end());
  for (std::size_t i = 0; i < sizes.size(); byte_limit -= sizes[i++]) {
    const std::uint64_t share = byte_limit / (sizes.size() - i);
    if (sizes[i] > share) return share;
  }
  return UINT64_MAX;
}

}  // namespace

WatchPlan plan_watch(ReachableBuffers reachable, const Blocks& blocks, std::uint64_t byte_limit) {
  constexpr std::size_t most_ranges = 1024;
  std::map<std::uint64_t, std::size_t> by_address;
  for (const LaunchBuffer& buffer : reachable.buffers)
    by_address.emplace(buffer.address, by_address.size());
  // The groups are ordered as their first buffers were, which does not depend on addresses.
  std::map<std::size_t, std::vector<LaunchBuffer>> groups;
  std::vector<LaunchBuffer>* group = nullptr;
  for (const auto& [address, index] : by_address) {
    LaunchBuffer& buffer = reachable.buffers[index];
    if (group == nullptr || !continues_buffer(group->back(), buffer, blocks))
      group = &groups[index];
    group->push_back(std::move(buffer));
  }

  WatchPlan plan;
  if (reachable.is_cut_short || groups.size() > most_ranges)
    plan.gaps |= protocol::too_many_buffers;
  for (auto& [index, buffers] : groups) {
    if (plan.ranges.size() == most_ranges) break;
    const std::uint64_t start = buffers.front().address;
    plan.ranges.push_back({start, buffers.back().address + buffers.back().bytes - start});
    plan.buffers.push_back(std::move(buffers));
  }
  const std::uint64_t share = largest_share(plan.ranges, byte_limit);
  if (share != UINT64_MAX) plan.gaps |= protocol::too_many_bytes;
  for (WatchedRange& range : plan.ranges) range.bytes = std::min(range.bytes, share);
  return plan;
}

}  // namespace gpuharness::debughooks
