#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpuharness::protocol {

/// The first number of one kind that a launch wrote in a replay of pass::SnapshotMemory.
struct NonFiniteWrite {
  enum class Kind : std::uint8_t {
    nan,
    infinity,
    nan_bits,  ///< The bits of a NaN that arithmetic makes, in memory of an unknown type.
    /// Such bits from the launch `input.writer`, which this launch was given with their type.
    earlier_nan,
    /// No write: the launch could read the first NaN, or one that came of it, and left it a NaN.
    kept_nan,
  };

  /// An infinity or a NaN that the launch could have read.
  struct Input {
    std::string place;            ///< It is empty if none was seen.
    bool has_same_index = false;  ///< Its index in its buffer is that of the written number.
    std::uint64_t writer = 0;     ///< The last launch that wrote infinities there, or 0.
    bool is_nan = false;
    void fields(auto& visit) { visit(place, has_same_index, writer, is_nan); }
  };

  Kind kind = Kind::nan;
  std::string place;          ///< Such as "element 7 of argument 2 (float* out, 128 bytes)".
  std::int64_t element = -1;  ///< The index in its allocation, or -1 if that is not known.
  Input input;

  void fields(auto& visit) { visit(kind, place, element, input); }
};

/// The text `non_finite` of a journal::MemorySnapshot holds this list in packed form.
using NonFiniteWrites = std::vector<NonFiniteWrite>;

/// The bits of `cut_short` in a journal::MemorySnapshot.
enum SnapshotGap : std::uint32_t {
  too_many_bytes = 1,
  too_many_buffers = 2,
  unreadable_memory = 4,
};

}  // namespace gpuharness::protocol
