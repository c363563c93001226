#include "debughooks/comparison/memory_mirror.hpp"

#include <cstring>

namespace gpuharness::debughooks {

const Blocks::value_type* block_pointed_at(const Blocks& blocks, std::uint64_t address) {
  auto block = blocks.upper_bound(address);
  if (block == blocks.begin()) return nullptr;
  --block;
  return address - block->first <= block->second.bytes ? &*block : nullptr;
}

std::vector<protocol::MemoryPatch> MemoryMirror::update(std::string_view reading,
                                                        const Blocks& blocks) {
  // Most launches change little, so whole pages are compared before the pieces in them.
  constexpr std::size_t page = 4096;
  constexpr std::size_t piece = 64;
  const auto is_same = [&](std::size_t at, std::size_t bytes) {
    return std::memcmp(&reading[at], &content_[at], std::min(bytes, content_.size() - at)) == 0;
  };
  std::vector<protocol::MemoryPatch> patches;
  for (std::size_t at = 0; at < content_.size();) {
    if (at % page == 0 && is_same(at, page)) {
      at += page;
      continue;
    }
    if (!is_same(at, piece)) {
      if (patches.empty() || patches.back().offset + patches.back().bytes.size() != start_ + at) {
        patches.push_back({start_ + at});
      }
      patches.back().bytes += reading.substr(at, piece);
    }
    at += piece;
  }
  for (auto& [offset, bytes] : patches) {
    bytes.copy(&content_[offset - start_], bytes.size());
    replace_pointers(bytes, blocks);
  }
  return patches;
}

void MemoryMirror::replace_pointers(std::string& bytes, const Blocks& blocks) {
  if (blocks.empty()) return;
  const std::uint64_t lowest = blocks.begin()->first;
  const std::uint64_t highest = blocks.rbegin()->first + blocks.rbegin()->second.bytes;
  std::uint64_t word = 0;
  for (std::size_t at = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, &bytes[at], sizeof word);
    const auto* block = word < lowest || word > highest ? nullptr : block_pointed_at(blocks, word);
    if (block == nullptr) continue;
    blocks_pointed_at_.insert(block->first);
    word = protocol::MemoryPatch::pointer_mark + (word - block->first);
    std::memcpy(&bytes[at], &word, sizeof word);
  }
}

}  // namespace gpuharness::debughooks
