#pragma once

#include <cstdint>

/// The memory through which the device patch (access_patch.cuh) and the host exchange which
/// addresses are forbidden, and which threads have used them.
namespace gpuharness::instrument {

struct AddressRange {
  std::uint64_t begin;
  std::uint64_t end;
};

// NOLINTBEGIN(modernize-avoid-c-arrays): device code uses these.
struct LoggedAccess {
  std::uint64_t pc;
  std::uint64_t address;
  std::uint32_t bytes;
  std::uint32_t is_write;
  std::uint32_t block[3];
  std::uint32_t thread[3];
};

struct AccessLogHeader {
  const AddressRange* forbidden;  ///< They are sorted, and do not overlap.
  std::uint64_t forbidden_count;
  std::uint32_t only_writes;
  std::uint32_t count;  ///< How many accesses to them there were.
};

struct AccessLog {
  static constexpr unsigned capacity = 4096;
  AccessLogHeader header;
  LoggedAccess first[capacity];
};
// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace gpuharness::instrument
