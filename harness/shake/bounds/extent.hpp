#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/journal/writer.hpp"
#include "harness/instrument/access_log.h"

namespace gpuharness::shake {

/// The memory around an allocation holds this byte. It differs from the poison, so that a copy of
/// unwritten memory shows too. Read as a number it is large and negative, and as a pointer invalid.
constexpr std::uint8_t pattern_byte = 0xfb;

/// How much of the pattern is checked on each side of an allocation, at most.
constexpr std::uint64_t margin_bytes = 4096;

using instrument::AddressRange;

/// Gives the range from the first to the last byte that no longer holds the pattern. `content` is
/// that of the memory at `address`.
inline std::optional<AddressRange> damage_in(std::string_view content, std::uint64_t address) {
  const std::size_t first = content.find_first_not_of(static_cast<char>(pattern_byte));
  if (first == std::string_view::npos) return std::nullopt;
  const std::size_t last = content.find_last_not_of(static_cast<char>(pattern_byte));
  return AddressRange{address + first, address + last + 1};
}

/// An allocation as the program knows it.
struct Extent {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  journal::MemoryKind kind = journal::MemoryKind::device;
  /// These are texts of intercept::CallStacks. The second is null while the allocation is live.
  const std::string* allocated_at = nullptr;
  const std::string* freed_at = nullptr;

  std::uint64_t end() const { return address + bytes; }

  /// Describes the part of an access that is wrong. Gives nothing if the allocation allows it all.
  std::optional<journal::BadAccess> judge(AddressRange access, journal::AccessSeen seen,
                                          journal::Writer& journal) const {
    const bool is_freed = freed_at != nullptr;
    if (!is_freed && access.begin >= address && access.end <= end()) return std::nullopt;
    if (!is_freed && access.begin < address) access.end = std::min(access.end, address);
    if (!is_freed && access.begin >= address) access.begin = std::max(access.begin, end());
    return journal::BadAccess{.offset = static_cast<std::int64_t>(access.begin - address),
                              .bytes = access.end - access.begin,
                              .allocation_bytes = bytes,
                              .allocated_at = journal.intern(*allocated_at),
                              .freed_at = is_freed ? journal.intern(*freed_at) : 0,
                              .seen = seen,
                              .kind = kind,
                              .is_freed = static_cast<std::uint16_t>(is_freed)};
  }
};

/// Knows which addresses around its allocations a kernel must not use. A replay asks it.
class CheckedMemory {
 public:
  virtual void add_forbidden_ranges(std::vector<AddressRange>& ranges) = 0;
  /// The allocation that an access at a forbidden address has missed.
  virtual std::optional<Extent> missed_at(std::uint64_t address) = 0;

 protected:
  ~CheckedMemory() = default;
};

}  // namespace gpuharness::shake
