#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace gpuharness::values {

/// One side of a copy or a memset: rows of bytes, which may be pitched in two or three dimensions.
/// A *position* counts the region's bytes as if there were no gaps between its rows.
struct Region {
  std::uint64_t start = 0;
  std::uint64_t row_bytes = 0;
  std::uint64_t rows = 1;  ///< In each slice.
  std::uint64_t pitch = 0;
  std::uint64_t slices = 1;
  std::uint64_t slice_pitch = 0;

  void fields(auto& visit) { visit(start, row_bytes, rows, pitch, slices, slice_pitch); }

  std::uint64_t bytes() const { return row_bytes * rows * slices; }

  /// `position` must be less than bytes().
  std::uint64_t address_at(std::uint64_t position) const {
    const std::uint64_t row = position / row_bytes;
    return start + row / rows * slice_pitch + row % rows * pitch + position % row_bytes;
  }

  /// Gives nothing for an address outside the region, or between its rows.
  std::optional<std::uint64_t> position_of(std::uint64_t address) const {
    if (address < start) return std::nullopt;
    std::uint64_t rest = address - start;
    const auto take = [&rest](std::uint64_t count, std::uint64_t stride) {
      const std::uint64_t index = count > 1 && stride != 0 ? rest / stride : 0;
      rest -= index * stride;
      return index;
    };
    const std::uint64_t slice = take(slices, slice_pitch);
    const std::uint64_t row = take(rows, pitch);
    if (slice >= slices || row >= rows || rest >= row_bytes) return std::nullopt;
    return (slice * rows + row) * row_bytes + rest;
  }

  /// Calls `visit(address, position, length)` for each contiguous piece of a range of positions.
  void for_each_piece(std::uint64_t position, std::uint64_t length, const auto& visit) const {
    for (const std::uint64_t end = std::min(position + length, bytes()); position < end;) {
      const std::uint64_t piece = std::min(end - position, row_bytes - position % row_bytes);
      visit(address_at(position), position, piece);
      position += piece;
    }
  }
};

}  // namespace gpuharness::values
