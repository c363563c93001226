#include "debughooks/comparison/watched_memory.hpp"

#include <algorithm>

namespace gpuharness::debughooks {

protocol::LaunchOutput WatchedMemory::before_launch(const std::vector<LaunchBuffer>& buffers,
                                                    Blocks blocks) {
  blocks_ = std::move(blocks);
  reached_.clear();
  bytes_left_ = byte_limit_;

  std::vector<std::uint64_t> addresses;  // They are in the order of the arguments.
  std::map<std::uint64_t, std::vector<protocol::BufferStart>> starts;
  std::uint64_t total_bytes = 0;
  for (const LaunchBuffer& buffer : buffers) {
    const auto* block = block_pointed_at(blocks_, buffer.address);
    if (block == nullptr) continue;
    auto& in_block = starts[block->first];
    if (in_block.empty()) {
      addresses.push_back(block->first);
      total_bytes += block->second.bytes;
    }
    in_block.push_back(
        {buffer.address - block->first, buffer.argument, type_of(buffer), buffer.path});
  }

  protocol::LaunchOutput output;
  for (const std::uint64_t address : addresses) {
    const std::uint64_t share = byte_limit_ / (total_bytes <= byte_limit_ ? 1 : addresses.size());
    watch(address, std::move(starts[address]), share, output);
  }
  follow_pointers(output);
  forget_unneeded(output);
  return output;
}

void WatchedMemory::after_launch(protocol::LaunchOutput& output) {
  for (auto& changes : output.allocations) {
    changes.by_launch = read_changes(by_ordinal_.at(changes.ordinal), output);
  }
}

protocol::ElementType WatchedMemory::type_of(const LaunchBuffer& buffer) {
  using Kind = debuginfo::Type::Kind;
  constexpr std::uint64_t largest_struct = 4096;
  protocol::ElementType type{buffer.element_type};
  const Kind kind = buffer.element != nullptr ? buffer.element->kind : Kind::opaque;
  if (kind != Kind::structure && kind != Kind::array) return type;
  const ElementLayout& layout = layouts_.of(buffer.element);
  if (layout.has_unknown_parts || layout.bytes > largest_struct) return type;
  for (const FloatRun& run : layout.floats) {
    if (!run.format) return {buffer.element_type};
    type.floats.push_back({run.offset, run.count, *run.format});
  }
  type.struct_bytes = layout.bytes;
  return type;
}

/// An allocation larger than `share` is watched from about where its first buffer starts.
void WatchedMemory::watch(std::uint64_t address, std::vector<protocol::BufferStart> buffers,
                          std::uint64_t share, protocol::LaunchOutput& output) {
  constexpr std::uint64_t alignment = 64;
  const std::uint64_t size = blocks_.at(address).bytes;
  const std::uint64_t ordinal = blocks_.at(address).ordinal;
  const std::uint64_t bytes = std::min(size, share / alignment * alignment);
  const std::uint64_t start = std::min(buffers[0].offset, size - bytes) / alignment * alignment;
  reached_.insert(ordinal);
  if (bytes < size) output.cut_short = true;
  if (bytes == 0) return;
  bytes_left_ -= bytes;

  Watched& watched = by_ordinal_.try_emplace(ordinal, Watched{address, {0, 0}}).first->second;
  if (watched.mirror.start() != start || watched.mirror.bytes() != bytes) {
    watched.mirror = MemoryMirror(start, bytes);
  }
  if (buffers.size() == 1 && buffers[0].argument == 0) {
    buffers[0].type = watched.type;
  } else if (buffers.size() == 1) {
    watched.type = buffers[0].type;
  }
  output.allocations.push_back(
      {ordinal, start, bytes, std::move(buffers), read_changes(watched, output)});
}

void WatchedMemory::follow_pointers(protocol::LaunchOutput& output) {
  // The list grows meanwhile. Its order must not depend on addresses, so it goes by ordinals.
  for (std::size_t i = 0; i < output.allocations.size(); ++i) {
    std::map<std::uint64_t, std::uint64_t> addresses;
    const MemoryMirror& mirror = by_ordinal_.at(output.allocations[i].ordinal).mirror;
    for (const std::uint64_t address : mirror.blocks_pointed_at()) {
      const auto block = blocks_.find(address);
      if (block != blocks_.end()) addresses[block->second.ordinal] = address;
    }
    for (const auto& [ordinal, address] : addresses) {
      if (!reached_.contains(ordinal)) watch(address, {{}}, bytes_left_, output);
    }
  }
}

void WatchedMemory::forget_unneeded(protocol::LaunchOutput& output) {
  std::erase_if(by_ordinal_, [&](const auto& entry) {
    const auto& [ordinal, watched] = entry;
    if (reached_.contains(ordinal)) return false;
    const auto block = blocks_.find(watched.address);
    const bool is_live = block != blocks_.end() && block->second.ordinal == ordinal;
    if (is_live && watched.mirror.bytes() <= bytes_left_) {
      bytes_left_ -= watched.mirror.bytes();
      return false;
    }
    output.forgotten.push_back(ordinal);
    return true;
  });
}

std::vector<protocol::MemoryPatch> WatchedMemory::read_changes(Watched& watched,
                                                               protocol::LaunchOutput& output) {
  MemoryMirror& mirror = watched.mirror;
  if (reading_.size() < mirror.bytes()) reading_.resize(mirror.bytes());
  if (!read_(reading_.data(), watched.address + mirror.start(), mirror.bytes())) {
    output.cut_short = true;
    return {};
  }
  return mirror.update({reading_.data(), mirror.bytes()}, blocks_);
}

}  // namespace gpuharness::debughooks
