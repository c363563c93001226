#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/protocol/comparison_pass.hpp"

namespace gpuharness::replay::comparison {

/// Bytes of an allocation, from `begin` up to but not including `end`.
struct ByteRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

/// The watched range of one allocation, as a launch left it.
struct MemoryImage {
  std::uint64_t ordinal = 0;
  std::uint64_t start = 0;
  std::string content;
  std::vector<protocol::BufferStart> buffers;
  /// What the pieces that the launch changed held before it, in the order of their offsets.
  std::vector<protocol::MemoryPatch> overwritten;

  /// Throws std::runtime_error if a patch is outside the range.
  void apply(protocol::AllocationChanges changes);

  ByteRange range() const { return {start, start + content.size()}; }
  const char* after(std::uint64_t offset) const { return &content[offset - start]; }
  /// It is valid up to the end of the aligned 8 bytes that `offset` is in.
  const char* before(std::uint64_t offset) const;
};

/// One launch of one replay, with the memory that it could reach.
struct LaunchImage {
  std::uint64_t number = 0;
  bool cut_short = false;
  std::vector<std::string> arguments;
  std::vector<const MemoryImage*> allocations;
};

/// Rebuilds a replay's device memory from the records of its log.
class DeviceImage {
 public:
  /// The result is valid until the next call.
  const LaunchImage& apply(protocol::LaunchOutput output);

 private:
  std::map<std::uint64_t, MemoryImage> by_ordinal_;
  LaunchImage latest_;
};

/// For each allocation of `launch`, the one that has the same part in `other`, or null.
std::map<const MemoryImage*, const MemoryImage*> counterparts(const LaunchImage& launch,
                                                              const LaunchImage& other);

}  // namespace gpuharness::replay::comparison
