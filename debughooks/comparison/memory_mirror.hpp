#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/protocol/comparison_pass.hpp"
#include "debughooks/launch_buffers.hpp"

namespace gpuharness::debughooks {

/// The block that `address` points into or just past the end of, or null.
const Blocks::value_type* block_pointed_at(const Blocks& blocks, std::uint64_t address);

/// The host's copy of a range of one allocation, which tells what changed between two readings.
class MemoryMirror {
 public:
  /// `start` is the range's offset in its allocation. The copy begins as all zeros.
  MemoryMirror(std::uint64_t start, std::uint64_t bytes) : start_(start), content_(bytes, '\0') {}

  std::uint64_t start() const { return start_; }
  std::uint64_t bytes() const { return content_.size(); }

  /// Takes over a new reading of the whole range, and gives the pieces that differ from the last.
  std::vector<protocol::MemoryPatch> update(std::string_view reading, const Blocks& blocks);

  /// The addresses of the blocks that the range has held pointers to.
  const std::set<std::uint64_t>& blocks_pointed_at() const { return blocks_pointed_at_; }

 private:
  void replace_pointers(std::string& bytes, const Blocks& blocks);

  std::uint64_t start_;
  std::string content_;
  std::set<std::uint64_t> blocks_pointed_at_;
};

}  // namespace gpuharness::debughooks
