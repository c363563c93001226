#pragma once

#include <optional>

#include "tool/replay/comparison/memory_image.hpp"

namespace gpuharness::replay::comparison {

/// The numbers of one format in a part of an allocation.
struct Buffer {
  ByteRange range;
  const protocol::BufferStart* start = nullptr;  ///< The launch's pointer to that part.
  std::optional<values::Format> format;
  /// In an array of structs, it says for each byte of a struct whether it belongs to these numbers.
  std::vector<bool> members;

  bool includes(std::uint64_t offset) const {
    const std::size_t size = members.size();
    return size == 0 || members[(offset + size - start->offset % size) % size];
  }
};

/// Divides the allocation at the places that the launch's arguments point to. An array of structs
/// gives a buffer for each floating-point format among its members, and one for all the rest.
std::vector<Buffer> buffers_in(const MemoryImage& allocation);

}  // namespace gpuharness::replay::comparison
