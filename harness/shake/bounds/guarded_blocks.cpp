#include "harness/shake/bounds/guarded_blocks.hpp"

#include <cstring>

namespace gpuharness::shake {

using journal::MemoryKind;

void GuardedBlocks::add(const BlockPointer& block) {
  const std::lock_guard lock(mutex_);
  // A context can end unseen, and the driver then gives the addresses of its blocks out again.
  auto stale = by_end_of_zone_.upper_bound(block->zone.begin);
  while (stale != by_end_of_zone_.end() && stale->second->zone.begin < block->zone.end)
    stale = by_end_of_zone_.erase(stale);
  by_end_of_zone_[block->zone.end] = block;
}

void GuardedBlocks::remove(const BlockPointer& block) {
  const std::lock_guard lock(mutex_);
  const auto found = by_end_of_zone_.find(block->zone.end);
  if (found != by_end_of_zone_.end() && found->second == block) by_end_of_zone_.erase(found);
}

std::vector<BlockPointer> GuardedBlocks::live() {
  const std::lock_guard lock(mutex_);
  std::vector<BlockPointer> blocks;
  for (const auto& [end, block] : by_end_of_zone_) {
    if (block->extent.freed_at == nullptr) blocks.push_back(block);
  }
  return blocks;
}

BlockPointer GuardedBlocks::find(std::uint64_t address) {
  const std::lock_guard lock(mutex_);
  const auto found = by_end_of_zone_.upper_bound(address);
  const bool holds = found != by_end_of_zone_.end() && found->second->zone.begin <= address;
  return holds ? found->second : nullptr;
}

Extent GuardedBlocks::extent_of(const GuardedBlock& block) {
  const std::lock_guard lock(mutex_);
  return block.extent;
}

bool GuardedBlocks::mark_freed(GuardedBlock& block, const std::string& stack) {
  const std::lock_guard lock(mutex_);
  if (block.extent.freed_at != nullptr) return false;
  block.extent.freed_at = &stack;
  return true;
}

// NOLINTBEGIN(performance-no-int-to-ptr)
bool GuardedBlocks::is_faster_on_host(const GuardedBlock& block) {
  return shaker_.side_stream.is_faster_on_host(block.extent.kind, block.extent.bytes);
}

void GuardedBlocks::write(const GuardedBlock& block, AddressRange range, std::uint8_t value,
                          CUstream stream) {
  if (stream == nullptr && is_faster_on_host(block)) {
    std::memset(reinterpret_cast<void*>(range.begin), value, range.end - range.begin);
  } else {
    shaker_.side_stream.fill(range.begin, value, range.end - range.begin, stream);
  }
}

void GuardedBlocks::write_margins(const GuardedBlock& block, CUstream stream) {
  const Extent& extent = block.extent;
  write(block, {block.pattern.begin, extent.address}, pattern_byte, stream);
  write(block, {extent.end(), block.pattern.end}, pattern_byte, stream);
  // A new page holds zeros. What a case finds must not depend on the cases before it.
  if (block.slot && block.slot->was_used) write(block, {extent.address, extent.end()}, 0, stream);
}

void GuardedBlocks::fill(const GuardedBlock& block) {
  write(block, block.pattern, pattern_byte, nullptr);
  shaker_.side_stream.finish();
}

std::string GuardedBlocks::read(const GuardedBlock& block, AddressRange range) {
  const std::uint64_t bytes = range.end - range.begin;
  if (bytes == 0 || !is_faster_on_host(block)) return shaker_.side_stream.read(range.begin, bytes);
  return {reinterpret_cast<const char*>(range.begin), bytes};
}
// NOLINTEND(performance-no-int-to-ptr)

void GuardedBlocks::check_pattern(GuardedBlock& block, bool is_filled) {
  if (block.is_reported) return;
  Extent extent = extent_of(block);
  // The margins of a block that has only just been freed were written while it was live.
  if (!is_filled) extent.freed_at = nullptr;
  const std::vector<AddressRange> ranges =
      is_filled ? std::vector{block.pattern}
                : std::vector<AddressRange>{{extent.end(), block.pattern.end},
                                            {block.pattern.begin, extent.address}};
  // One read of a small block is faster than one for each margin.
  const bool is_small = is_filled || extent.bytes <= 4 * margin_bytes;
  const std::string whole = is_small ? read(block, block.pattern) : "";
  if (is_small && whole.empty()) return;
  for (const auto range : ranges) {
    const auto damage = damage_in(
        is_small ? whole.substr(range.begin - block.pattern.begin, range.end - range.begin)
                 : read(block, range),
        range.begin);
    if (!damage) continue;
    block.is_reported = true;
    journal::Writer& journal = shaker_.process.journal;
    journal.append(*extent.judge(*damage, journal::AccessSeen::in_pattern, journal));
  }
}

void GuardedBlocks::add_forbidden_ranges(std::vector<AddressRange>& ranges) {
  const std::lock_guard lock(mutex_);
  for (const auto& [end, block] : by_end_of_zone_) {
    const Extent& extent = block->extent;
    if (extent.freed_at != nullptr) {
      ranges.push_back(block->zone);
      continue;
    }
    if (block->zone.begin < extent.address) ranges.push_back({block->zone.begin, extent.address});
    ranges.push_back({extent.end(), end});
  }
}

std::optional<Extent> GuardedBlocks::missed_at(std::uint64_t address) {
  const BlockPointer block = find(address);
  return block ? std::optional(extent_of(*block)) : std::nullopt;
}

}  // namespace gpuharness::shake
