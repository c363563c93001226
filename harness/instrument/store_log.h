#pragma once

#include <cstdint>

/// The memory through which the device patch (store_patch.cuh) and the host exchange what is to be
/// watched, and what was seen.
namespace gpuharness::instrument {

struct LoggedStore {
  std::uint64_t pc;
  std::uint64_t value;      ///< The bytes that were stored into the watched range, at their places.
  std::uint64_t mask;       ///< Which bits of `value` were stored. It is 0 for an atomic operation.
  std::uint32_t block[3];   // NOLINT(modernize-avoid-c-arrays): device code uses it.
  std::uint32_t thread[3];  // NOLINT(modernize-avoid-c-arrays)
};

// NOLINTBEGIN(google-runtime-int): CUDA's atomic functions take this type.
struct StoreLogHeader {
  /// The watched range, of at most 8 bytes.
  std::uint64_t begin;
  std::uint64_t end;
  /// The range around it that no store has touched. The patch narrows it.
  unsigned long long untouched_begin;
  unsigned long long untouched_end;
  unsigned long long count;  ///< How many stores there were to the watched range.
};
// NOLINTEND(google-runtime-int)

struct StoreLog {
  static constexpr unsigned capacity = 1024;
  StoreLogHeader header;
  LoggedStore latest[capacity];  // NOLINT(modernize-avoid-c-arrays): a ring.
};

}  // namespace gpuharness::instrument
