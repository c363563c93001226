#pragma once

#include <functional>
#include <map>

#include "debughooks/comparison/memory_mirror.hpp"

namespace gpuharness::debughooks {

/// Follows the content of the allocations that launches can reach: those that their arguments point
/// into, and those that these hold pointers to.
class WatchedMemory {
 public:
  /// Copies from the device, and returns whether it could.
  using Reader = std::function<bool(char* to, std::uint64_t from, std::uint64_t bytes)>;

  /// It reads at most `byte_limit` bytes for a launch, and keeps no more between launches.
  WatchedMemory(Reader read, std::uint64_t byte_limit)
      : read_(std::move(read)), byte_limit_(byte_limit) {}

  /// Begins the record of a launch that was given `buffers`. The device must be idle.
  protocol::LaunchOutput before_launch(const std::vector<LaunchBuffer>& buffers, Blocks blocks);

  /// Adds what the launch changed to that record.
  void after_launch(protocol::LaunchOutput& output);

 private:
  struct Watched {
    std::uint64_t address;
    MemoryMirror mirror;
    protocol::ElementType type;  ///< The latest that was known, for launches that give none.
  };

  protocol::ElementType type_of(const LaunchBuffer& buffer);
  void watch(std::uint64_t address, std::vector<protocol::BufferStart> buffers, std::uint64_t share,
             protocol::LaunchOutput& output);
  void follow_pointers(protocol::LaunchOutput& output);
  void forget_unneeded(protocol::LaunchOutput& output);
  std::vector<protocol::MemoryPatch> read_changes(Watched& watched, protocol::LaunchOutput& output);

  Reader read_;
  std::uint64_t byte_limit_;
  std::map<std::uint64_t, Watched> by_ordinal_;
  std::string reading_;
  ElementLayouts layouts_;

  // These describe the launch in progress.
  Blocks blocks_;
  std::set<std::uint64_t> reached_;  ///< Ordinals.
  std::uint64_t bytes_left_ = 0;
};

}  // namespace gpuharness::debughooks
