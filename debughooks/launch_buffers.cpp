#include "debughooks/launch_buffers.hpp"

#include <algorithm>
#include <cstring>

namespace gpuharness::debughooks {
namespace {

constexpr std::size_t pointer_bytes = 8;

std::uint64_t pointer_at(std::string_view bytes, std::size_t offset) {
  std::uint64_t pointer = 0;
  std::memcpy(&pointer, bytes.data() + offset, pointer_bytes);
  return pointer;
}

/// Gives null if `address` is in none of the blocks.
const Blocks::value_type* block_holding(const Blocks& blocks, std::uint64_t address) {
  auto block = blocks.upper_bound(address);
  if (block == blocks.begin()) return nullptr;
  --block;
  return address - block->first < block->second.bytes ? &*block : nullptr;
}

std::vector<LaunchBuffer> all_in_order_of_allocation(const Blocks& blocks) {
  std::vector<LaunchBuffer> buffers;
  for (const auto& [address, block] : blocks) buffers.push_back({address, block.bytes});
  std::sort(buffers.begin(), buffers.end(), [&](const LaunchBuffer& a, const LaunchBuffer& b) {
    return blocks.at(a.address).ordinal < blocks.at(b.address).ordinal;
  });
  return buffers;
}

}  // namespace

std::vector<LaunchBuffer> reachable_buffers(const std::vector<std::string_view>& arguments,
                                            const os::Strings& types, const Blocks& blocks) {
  std::vector<LaunchBuffer> buffers;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const bool is_pointer = types.size() == arguments.size() && types[i].ends_with('*');
    const std::string element_type = is_pointer ? types[i].substr(0, types[i].size() - 1) : "";
    // An argument that is a struct may hold pointers at any aligned offset.
    for (std::size_t at = 0; at + pointer_bytes <= arguments[i].size(); at += pointer_bytes) {
      const std::uint64_t address = pointer_at(arguments[i], at);
      const auto* block = block_holding(blocks, address);
      if (block == nullptr) continue;
      const std::uint64_t block_end = block->first + block->second.bytes;
      buffers.push_back({address, block_end - address, element_type, i + 1});
    }
  }
  if (buffers.empty()) return all_in_order_of_allocation(blocks);
  for (auto& buffer : buffers) {
    for (const auto& other : buffers) {
      if (other.address > buffer.address)
        buffer.bytes = std::min(buffer.bytes, other.address - buffer.address);
    }
  }
  return buffers;
}

std::uint64_t address_independent_digest(std::string content, const Blocks& blocks) {
  for (std::size_t at = 0; at + pointer_bytes <= content.size(); at += pointer_bytes) {
    const std::uint64_t pointer = pointer_at(content, at);
    if (const auto* block = block_holding(blocks, pointer)) {
      const std::uint64_t place = (block->second.ordinal << 40) + (pointer - block->first);
      std::memcpy(&content[at], &place, sizeof place);
    }
  }
  return std::hash<std::string>{}(content);
}

}  // namespace gpuharness::debughooks
